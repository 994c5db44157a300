"""Somebody reacts to a post, on either platform."""

from tests.rig import Slack, until

_GUILD_MESSAGE_REACTIONS = 1 << 10


async def thumb(world, user, post, *, good, withdrawn=False):
    chat = world.chat
    if isinstance(chat, Slack):
        event = {
            "type": "reaction_removed" if withdrawn else "reaction_added",
            "user": user.id,
            "reaction": "+1::skin-tone-3" if good else "-1",
            "item_user": post.author.id,
            "item": {"type": "message", "channel": post.channel.id, "ts": post.id},
        }
        await chat.emit(event, post.channel)
        await until(lambda: not chat.unacked, 30, "the reaction to be taken in")
    else:
        data = {
            "user_id": user.id,
            "channel_id": post.place.id,
            "message_id": post.id,
            "emoji": {"id": None, "name": "👍🏽" if good else "👎"},
            "burst": False,
            "type": 0,
            **chat.wire.guild_of(post.place),
            **({} if withdrawn else {"message_author_id": post.author.id}),
        }
        name = "MESSAGE_REACTION_REMOVE" if withdrawn else "MESSAGE_REACTION_ADD"
        chat.gateway.dispatch(name, data, _GUILD_MESSAGE_REACTIONS)
    await world.settled()
