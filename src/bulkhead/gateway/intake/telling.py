"""Bulkhead's own words about a message that is not in the inbox. Each is sent once at most."""

import asyncio
from collections.abc import Awaitable, Callable

import structlog

from bulkhead.adapters.commands import Reply
from bulkhead.adapters.errors import PlatformError, RateLimited, Rejected
from bulkhead.adapters.protocol import Adapter, Post
from bulkhead.gateway.store.handle import new_id
from bulkhead.routing.envelopes import Address
from bulkhead.routing.ids import MessageId, UserId

log = structlog.get_logger()

_TRIES = 5
NO_PRIVATE_WAY = (
    "I could not send you the result of that command privately. "
    "Use `/bulkhead` instead, or on Discord allow DMs from this server."
)


async def tell(
    adapter: Adapter, at: Address, text: str, answering: MessageId | None = None
) -> None:
    (rendered,) = adapter.render(text)
    post = Post(key=new_id(), text=rendered, answering=answering)
    await _patiently(lambda: adapter.send(at, post))


async def tell_privately(adapter: Adapter, at: Address, user: UserId, reply: Reply) -> None:
    """If the platform forbids that, say so in the open: silence would look like a dead bot."""

    async def whisper() -> None:
        try:
            await adapter.whisper(at, user, reply)
        except Rejected:
            await tell(adapter, at, NO_PRIVATE_WAY)

    await _patiently(whisper)


async def _patiently(send: Callable[[], Awaitable[object]]) -> None:
    for _ in range(_TRIES):
        try:
            await send()
            return
        except RateLimited as limit:
            await asyncio.sleep(limit.seconds)
        except PlatformError as error:
            log.warning("notice not delivered", reason=str(error))
            return
    log.warning("notice not delivered", reason="rate limited")
