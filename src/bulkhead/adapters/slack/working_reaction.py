"""The eyes reaction, on a message whose answer is taking a while."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress

from tenacity import AsyncRetrying, retry_if_exception_type, stop_after_attempt, wait_fixed

from bulkhead.adapters.errors import OutcomeUnknown, RateLimited, Rejected
from bulkhead.adapters.retrying import as_told_or
from bulkhead.routing.envelopes import Address
from bulkhead.routing.ids import MessageId

DELAY = 1.0
"""A quick answer needs no sign of life, and Slack allows few reactions a minute."""

_REMOVAL_TRIES = 3


async def show_working_reaction(
    write: Callable[..., Awaitable[object]],
    at: Address,
    message: MessageId,
    answered: asyncio.Event,
) -> None:
    # Whatever Slack says, the reaction may be there: a crashed turn leaves one behind.
    with suppress(RateLimited, Rejected, OutcomeUnknown):
        await write("reactions.add", at, timestamp=message, name="eyes")
    await answered.wait()
    removal = AsyncRetrying(
        retry=retry_if_exception_type((RateLimited, OutcomeUnknown)),
        wait=as_told_or(wait_fixed(DELAY)),
        stop=stop_after_attempt(_REMOVAL_TRIES),
        reraise=True,
    )
    with suppress(RateLimited, Rejected, OutcomeUnknown):
        async for attempt in removal:
            with attempt:
                await write("reactions.remove", at, timestamp=message, name="eyes")
