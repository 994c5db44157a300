"""Slack's own "is thinking…", in a thread whose answer is taking a while."""

import asyncio
import warnings
from collections.abc import Awaitable, Callable
from contextlib import suppress

from bulkhead.adapters.errors import OutcomeUnknown, PlatformError
from bulkhead.adapters.slack import working_reaction
from bulkhead.routing.envelopes import Address
from bulkhead.routing.ids import MessageId

# Its successor is only for apps that are declared as agents. If it goes, the reaction remains.
warnings.filterwarnings("ignore", message=r"assistant\.threads\.setStatus is deprecated")

_THINKING = "is thinking…"
_RENEWED_AFTER = 90
"""Slack takes a status down after two minutes."""


async def show_working(
    write: Callable[..., Awaitable[object]],
    at: Address,
    message: MessageId,
    answered: asyncio.Event,
) -> None:
    """Outside a thread, or where the status is refused, the message gets a reaction."""

    async def set_status(status: str) -> None:
        with suppress(OutcomeUnknown):
            await write(
                "assistant.threads.setStatus",
                at,
                channel_id=at.channel,
                thread_ts=at.thread,
                status=status,
            )

    if await _is_set_within(answered, working_reaction.DELAY):
        return
    if at.thread:
        with suppress(PlatformError):
            await set_status(_THINKING)
            while not await _is_set_within(answered, _RENEWED_AFTER):
                await set_status(_THINKING)
            await set_status("")  # A post clears it too, but a turn can end without one.
    if not answered.is_set():
        await working_reaction.show_working_reaction(write, at, message, answered)


async def _is_set_within(event: asyncio.Event, seconds: float) -> bool:
    with suppress(TimeoutError):
        await asyncio.wait_for(event.wait(), seconds)
    return event.is_set()
