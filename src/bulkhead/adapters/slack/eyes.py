"""The eyes reaction, on a message whose answer is taking a while."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress

from bulkhead.adapters.errors import OutcomeUnknown, RateLimited, Rejected
from bulkhead.routing.envelopes import Address
from bulkhead.routing.ids import MessageId

DELAY = 1.0
"""A quick answer needs no sign of life, and Slack allows few reactions a minute."""

_REMOVAL_TRIES = 3


async def show_eyes(
    write: Callable[..., Awaitable[object]],
    at: Address,
    message: MessageId,
    answered: asyncio.Event,
) -> None:
    with suppress(TimeoutError):
        await asyncio.wait_for(answered.wait(), DELAY)
    if answered.is_set():
        return
    # Whatever Slack says, the reaction may be there: a crashed turn leaves one behind.
    with suppress(RateLimited, Rejected, OutcomeUnknown):
        await write("reactions.add", at, timestamp=message, name="eyes")
    await answered.wait()
    for _ in range(_REMOVAL_TRIES):
        try:
            await write("reactions.remove", at, timestamp=message, name="eyes")
        except RateLimited as limit:
            await asyncio.sleep(limit.seconds)
        except OutcomeUnknown:
            await asyncio.sleep(DELAY)
        except Rejected:
            return
        else:
            return
