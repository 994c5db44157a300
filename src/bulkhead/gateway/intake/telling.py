"""Bulkhead's own words about a message that is not in the inbox. Each is sent once at most."""

import asyncio
from collections.abc import Awaitable, Callable

import structlog

from bulkhead.adapters.commands import Reply
from bulkhead.adapters.errors import PlatformError, RateLimited
from bulkhead.adapters.protocol import Adapter, Post
from bulkhead.gateway.store.handle import new_id
from bulkhead.routing.envelopes import Address
from bulkhead.routing.ids import MessageId, UserId

log = structlog.get_logger()

_TRIES = 5


async def tell(
    adapter: Adapter, at: Address, text: str, answering: MessageId | None = None
) -> None:
    (rendered,) = adapter.render(text)
    post = Post(key=new_id(), text=rendered, answering=answering)
    await _patiently(lambda: adapter.send(at, post))


async def tell_privately(adapter: Adapter, at: Address, user: UserId, reply: Reply) -> None:
    await _patiently(lambda: adapter.whisper(at, user, reply))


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
