"""Bulkhead's own words about a message that is not in the inbox. None is in the outbox."""

import asyncio
from collections.abc import Awaitable, Callable

import structlog

from bulkhead.adapters.commands import Reply
from bulkhead.adapters.errors import PlatformError, RateLimited, Rejected
from bulkhead.adapters.protocol import Adapter, Post
from bulkhead.gateway.db.handle import new_id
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
    await try_telling(adapter, at, text, answering)


async def try_telling(
    adapter: Adapter,
    at: Address,
    text: str,
    answering: MessageId | None = None,
    *,
    tries: int = _TRIES,
) -> bool:
    """False if the platform did not take it, and may later."""
    (rendered,) = adapter.render(text)
    post = Post(key=new_id(), text=rendered, answering=answering)
    return await _patiently(lambda: adapter.send(at, post), tries)


async def tell_privately(adapter: Adapter, at: Address, user: UserId, reply: Reply) -> None:
    """If the platform forbids that, say so in the open: silence would look like a dead bot."""

    async def send_private() -> None:
        try:
            await adapter.send_private(at, user, reply)
        except Rejected:
            await tell(adapter, at, NO_PRIVATE_WAY)

    await _patiently(send_private)


async def _patiently(send: Callable[[], Awaitable[object]], tries: int = _TRIES) -> bool:
    for tries_left in reversed(range(tries)):
        try:
            await send()
            return True
        except RateLimited as limit:
            await asyncio.sleep(limit.seconds if tries_left else 0)
        except PlatformError as error:
            log.warning("notice not delivered", reason=str(error))
            return isinstance(error, Rejected)
    log.warning("notice not delivered", reason="rate limited")
    return False
