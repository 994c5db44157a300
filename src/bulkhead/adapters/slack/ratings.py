"""A thumb on one of the bot's posts."""

from dataclasses import replace

from bulkhead.adapters.changes import Rated
from bulkhead.adapters.grants import Installation
from bulkhead.adapters.slack.wire import Json
from bulkhead.adapters.slack.workspace import Workspace
from bulkhead.routing.ids import MessageId, UserId, check_ids

_IS_GOOD = {"+1": True, "thumbsup": True, "-1": False, "thumbsdown": False}


def read_rating(event: Json, installation: Installation) -> Rated | None:
    item, bot = event["item"], installation.bot_user
    emoji, _, _skin_tone = event["reaction"].partition("::")
    # A post under a compartment's own name has no `item_user`.
    may_be_ours = item["type"] == "message" and event.get("item_user") in (bot, None, "")
    if emoji not in _IS_GOOD or not may_be_ours or event["user"] == bot:
        return None
    check_ids(item["ts"], event["user"])
    return Rated(
        address=installation.address(item["channel"]),
        post=MessageId(item["ts"]),
        user=UserId(event["user"]),
        is_good=_IS_GOOD[emoji],
        is_withdrawn=event["type"] == "reaction_removed",
    )


async def in_its_thread(rated: Rated, workspace: Workspace) -> Rated:
    """The event names no thread, and a thread may have a compartment of its own."""
    answer = await workspace.api.look_up(
        "reactions.get", channel=rated.address.channel, timestamp=rated.post
    )
    thread = answer["message"].get("thread_ts")
    if thread in (None, rated.post):
        return rated
    return replace(rated, address=replace(rated.address, thread=thread))
