"""Finds what was said while nobody was listening, in as few history calls as it can."""

from collections.abc import Set

from bulkhead.adapters.errors import LookupFailed
from bulkhead.adapters.read_back import Missed
from bulkhead.adapters.slack.channels import read_location
from bulkhead.adapters.slack.history import history_pages
from bulkhead.adapters.slack.messages import read_message
from bulkhead.adapters.slack.wire import Json, order_of
from bulkhead.adapters.slack.workspace import Workspace
from bulkhead.routing.envelopes import Address, Location, Message
from bulkhead.routing.ids import MessageId, UserId

_CONVERSATIONS_IN_A_PAGE = 999


async def joined_conversations(
    workspace: Workspace, user: UserId | None = None
) -> dict[Address, Location]:
    """The bot's, or a person's. Slack does not say when each was last written in."""
    installation = await workspace.installation()
    found, cursor = {}, None
    while True:
        page = await workspace.api.look_up(
            "users.conversations",
            types="public_channel,private_channel,mpim,im",
            team_id=installation.space.id,
            user=user,
            exclude_archived=True,
            limit=_CONVERSATIONS_IN_A_PAGE,
            cursor=cursor,
        )
        for info in page.get("channels", ()):
            address = installation.address(info["id"], None)
            found[address] = read_location(info, installation.space, address.channel)
        if not (cursor := page.get("response_metadata", {}).get("next_cursor")):
            return found


async def read_missed(
    workspace: Workspace, address: Address, after: MessageId, limit: int
) -> Missed:
    def is_missed(ts: str) -> bool:
        return order_of(ts) > order_of(after)

    # A channel is read from its newest message, since older ones show which threads have news.
    bounds = {"oldest": after} if address.thread else {}
    listed: dict[str, Json] = {}
    whole = True
    try:
        async for page in history_pages(workspace, address, **bounds):
            listed |= {raw["ts"]: raw for raw in page}
            if len(listed) > limit or not (address.thread or all(map(is_missed, listed))):
                break
    except LookupFailed:
        if not listed:
            raise
        whole = False
    installation = await workspace.installation()
    missed = sorted(filter(is_missed, listed), key=order_of)
    messages = (read_message(listed[ts], address.channel, installation) for ts in missed[:limit])
    threads = {
        installation.address(address.channel, ts): is_missed(raw["latest_reply"])
        for ts, raw in listed.items()
        if raw.get("latest_reply") and not address.thread
    }
    return Missed(list(filter(None, messages)), whole and len(missed) < limit, threads)


async def read_one(workspace: Workspace, address: Address, ts: MessageId) -> Message | None:
    installation = await workspace.installation()
    async for page in history_pages(workspace, address, oldest=ts, latest=ts, inclusive=True):
        for raw in page:
            if raw["ts"] == ts:
                return read_message(raw, address.channel, installation)
    return None


async def read_again(
    workspace: Workspace, address: Address, messages: Set[MessageId]
) -> dict[MessageId, Message | None]:
    oldest, listed = min(map(order_of, messages)), dict[str, Json]()
    async for page in history_pages(workspace, address):
        listed |= {raw["ts"]: raw for raw in page}
        if not address.thread and any(order_of(raw["ts"]) <= oldest for raw in page):
            break
    if not listed:
        return {}  # So it looks, too, when the bot is out of the channel.
    installation = await workspace.installation()
    found: dict[MessageId, Message | None] = {}
    for ts in messages:
        # A deleted post that has replies leaves a tombstone.
        if ts not in listed or listed[ts].get("subtype") == "tombstone":
            found[ts] = None
        elif message := read_message(listed[ts], address.channel, installation):
            found[ts] = message
    return found
