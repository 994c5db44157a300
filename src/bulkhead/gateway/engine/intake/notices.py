"""Bulkhead's own words about a message that is not in the inbox. None is in the outbox."""

from collections.abc import Awaitable, Callable

import structlog
from tenacity import AsyncRetrying, retry_if_exception_type, stop_after_attempt, wait_none

from bulkhead.adapters.commands import Reply
from bulkhead.adapters.errors import PlatformError, RateLimited, Rejected
from bulkhead.adapters.protocol import Adapter, Post
from bulkhead.adapters.retrying import as_told_or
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
    attempts = AsyncRetrying(
        retry=retry_if_exception_type(RateLimited),
        stop=stop_after_attempt(tries),
        wait=as_told_or(wait_none()),
        reraise=True,
    )
    try:
        async for attempt in attempts:
            with attempt:
                await send()
    except PlatformError as error:
        log.warning("notice not delivered", reason=str(error))
        return isinstance(error, Rejected)
    return True
