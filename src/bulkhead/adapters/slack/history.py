"""Reads back what was said in a channel or a thread."""

import html
from collections.abc import AsyncIterator, Callable, Collection
from dataclasses import replace

from bulkhead.adapters.errors import LookupFailed, PartlyRead
from bulkhead.adapters.slack.blocks import key_of
from bulkhead.adapters.slack.messages import read_message, read_post
from bulkhead.adapters.slack.wire import Json, order_of
from bulkhead.adapters.slack.workspace import Workspace
from bulkhead.routing.envelopes import Address, Message, Poster
from bulkhead.routing.ids import MessageId

_PAGE = 500
"""Slack gives some apps 15, whatever they ask for, and one call a minute."""
_OUT_OF_REACH = ("channel_not_found", "not_in_channel", "thread_not_found")


async def history_pages(
    workspace: Workspace, address: Address, **bounds: str | bool
) -> AsyncIterator[list[Json]]:
    """A thread from its oldest reply, and a channel from its newest message unless given `oldest`.

    A thread's opening post comes whatever the bounds, and on every page.
    """
    if not (await workspace.installation()).holds(address):
        return
    cursor = None
    while True:
        page = await workspace.api.look_up(
            "conversations.replies" if address.thread else "conversations.history",
            absent=_OUT_OF_REACH,
            channel=address.channel,
            ts=address.thread,
            include_all_metadata=True,
            limit=_PAGE,
            cursor=cursor,
            **bounds,
        )
        yield page.get("messages", [])
        if not (cursor := page.get("response_metadata", {}).get("next_cursor")):
            return


class History:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    async def after(self, address: Address, after: MessageId, limit: int) -> list[Message]:
        messages, failure = await self._messages(address, oldest=after)
        return _whole(_people_after(messages, after)[:limit], failure)

    async def before(self, address: Address, before: MessageId, limit: int) -> list[Message]:
        messages, failure = await self._messages(address, latest=before)
        earlier = [m for m in messages if order_of(m.id) < order_of(before)]
        opening = [m for m in earlier if str(m.id) == address.thread]
        replies = [m for m in earlier if str(m.id) != address.thread]
        return _whole(opening + replies[max(len(replies) - limit, 0) :], failure)

    async def latest(self, address: Address, after: MessageId, limit: int) -> list[Message]:
        def is_enough(listed: Collection[str]) -> bool:
            return len(listed) >= limit or any(order_of(ts) <= order_of(after) for ts in listed)

        if address.thread:
            messages, failure = await self._messages(address, oldest=after)
        else:
            messages, failure = await self._messages(address, is_enough)
        return _whole(_people_after(messages, after)[-limit:], failure)

    async def find(
        self, address: Address, key: str, after: MessageId, streamed: str | None = None
    ) -> MessageId | None:
        """The bot's post with this key. Any app can read a key and copy it, hence the author."""
        bot = (await self._workspace.installation()).bot_user
        listed = await self._list(address, oldest=after)
        if address.thread and not listed:
            # A reply to a thread that is gone lands in the channel.
            listed = await self._list(replace(address, thread=None), oldest=after)
        ours = (raw for raw in listed if raw.get("user") == bot and _is_post(raw, key, streamed))
        return next((MessageId(raw["ts"]) for raw in ours), None)

    async def _messages(
        self,
        address: Address,
        is_enough: Callable[[Collection[str]], bool] = lambda listed: False,
        **bounds: MessageId,
    ) -> tuple[list[Message], LookupFailed | None]:
        """People's and a thread's opening post, oldest first, and what kept any others back."""
        installation = await self._workspace.installation()
        listed: dict[str, Json] = {}
        failure = None
        try:
            async for page in history_pages(self._workspace, address, **bounds):
                listed |= {raw["ts"]: raw for raw in page}
                if is_enough(listed):
                    break
        except LookupFailed as error:
            if not listed:
                raise
            failure = error
        messages = []
        for ts in sorted(listed, key=order_of):
            read = read_post if ts == address.thread else read_message
            if message := read(listed[ts], address.channel, installation):
                messages.append(message)
        return messages, failure

    async def _list(self, address: Address, oldest: MessageId) -> list[Json]:
        pages = history_pages(self._workspace, address, oldest=oldest)
        return [raw async for page in pages for raw in page]


def _is_post(raw: Json, key: str, streamed: str | None) -> bool:
    """A stream cannot start with a key, so it is known by having none, and by its first words."""
    if found := key_of(raw):
        return found == key
    return streamed is not None and _letters(raw.get("text", "")) == _letters(streamed) != ""


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, html.unescape(text)))


def _people_after(messages: list[Message], after: MessageId) -> list[Message]:
    return [m for m in messages if m.poster is Poster.PERSON and order_of(m.id) > order_of(after)]


def _whole(messages: list[Message], failure: LookupFailed | None) -> list[Message]:
    if failure:
        raise PartlyRead(failure, messages)
    return messages
