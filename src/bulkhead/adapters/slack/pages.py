"""A channel's or a thread's history, a call at a time."""

from collections.abc import AsyncIterator

from bulkhead.adapters.slack.wire import Json
from bulkhead.adapters.slack.workspace import Workspace
from bulkhead.routing.envelopes import Address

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
