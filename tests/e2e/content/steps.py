"""Messages that are more than typed text."""

from tests.e2e.world import Exchange
from tests.rig import Message, Slack


async def post(world, user, place, text="", **fields):
    chat = world.chat
    if user not in place.home.members:
        place.home.members.append(user)
    if isinstance(chat, Slack):
        message = chat.post(user, place, {"text": text, **fields})
    else:
        message = chat.post(Message(chat.new_id(), user, place, body={"content": text, **fields}))
    await world.settled()
    return Exchange(world, "", message)


def forwarding(world, text):
    if isinstance(world.chat, Slack):
        return {"attachments": [{"is_share": True, "author_name": "Ann", "text": text}]}
    copy = {"type": 0, "content": text, "embeds": [], "attachments": []}
    times = {"timestamp": "2026-03-01T09:00:00+00:00", "edited_timestamp": None}
    return {
        "message_reference": {"type": 1, "channel_id": "5", "message_id": "6"},
        "message_snapshots": [{"message": copy | times}],
    }


def alerting(world, cause):
    if isinstance(world.chat, Slack):
        return {"attachments": [{"title": "Down", "fields": [{"title": "Why", "value": cause}]}]}
    return {"embeds": [{"title": "Down", "fields": [{"name": "Why", "value": cause}]}]}
