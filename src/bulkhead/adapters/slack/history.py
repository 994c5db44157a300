"""Reads back what was said in a channel or a thread."""

from dataclasses import replace

from bulkhead.adapters.slack.blocks import key_of
from bulkhead.adapters.slack.messages import read_message, read_post
from bulkhead.adapters.slack.wire import Json, order_of
from bulkhead.adapters.slack.workspace import Workspace
from bulkhead.routing.envelopes import Address, Message
from bulkhead.routing.ids import MessageId

_PAGE = 500
_OUT_OF_REACH = ("channel_not_found", "not_in_channel", "thread_not_found")


class History:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    async def after(self, address: Address, after: MessageId, limit: int) -> list[Message]:
        messages = await self._humans(address, oldest=after)
        return [m for m in messages if order_of(m.id) > order_of(after)][:limit]

    async def before(self, address: Address, before: MessageId, limit: int) -> list[Message]:
        installation = await self._workspace.installation()
        opening: list[Message] = []
        replies: list[Message] = []
        for raw in await self._list(address, latest=before):
            is_opening = raw["ts"] == address.thread
            read = read_post if is_opening else read_message
            message = read(raw, address.channel, installation)
            if message and order_of(message.id) < order_of(before):
                (opening if is_opening else replies).append(message)
        return opening + replies[max(len(replies) - limit, 0) :]

    async def latest(self, address: Address, after: MessageId, limit: int) -> list[Message]:
        # Given `oldest`, Slack pages a channel from there. With no bound it starts at the newest.
        bounds = {"oldest": after} if address.thread else {}
        messages = await self._humans(address, whole=bool(address.thread), **bounds)
        return [m for m in messages if order_of(m.id) > order_of(after)][-limit:]

    async def find(self, address: Address, key: str, after: MessageId) -> MessageId | None:
        """The bot's post with this key. Any app can read a key and copy it, hence the author."""
        bot = (await self._workspace.installation()).bot_user
        listed = await self._list(address, oldest=after)
        if address.thread and not listed:
            # A reply to a thread that is gone lands in the channel.
            listed = await self._list(replace(address, thread=None), oldest=after)
        ours = (raw for raw in listed if raw.get("user") == bot and key_of(raw) == key)
        return next((MessageId(raw["ts"]) for raw in ours), None)

    async def _humans(
        self, address: Address, *, whole: bool = True, **bounds: MessageId
    ) -> list[Message]:
        installation = await self._workspace.installation()
        listed = await self._list(address, whole=whole, **bounds)
        messages = (read_message(raw, address.channel, installation) for raw in listed)
        return [message for message in messages if message]

    async def _list(
        self, address: Address, *, whole: bool = True, **bounds: MessageId
    ) -> list[Json]:
        """Oldest first. A thread's opening post comes whatever the bounds, and on every page."""
        if not (await self._workspace.installation()).holds(address):
            return []
        found: dict[str, Json] = {}
        cursor = None
        while True:
            page = await self._workspace.api.look_up(
                "conversations.replies" if address.thread else "conversations.history",
                absent=_OUT_OF_REACH,
                channel=address.channel,
                ts=address.thread,
                include_all_metadata=True,
                limit=_PAGE,
                cursor=cursor,
                **bounds,
            )
            found |= {raw["ts"]: raw for raw in page.get("messages", ())}
            cursor = page.get("response_metadata", {}).get("next_cursor")
            if not (cursor and whole):
                return [found[ts] for ts in sorted(found, key=order_of)]
