"""Waits that grow, and limits on how many tasks do one thing at once."""

import asyncio
from collections.abc import AsyncIterator, Hashable
from contextlib import asynccontextmanager
from weakref import WeakValueDictionary

import structlog
from tenacity import AsyncRetrying, RetryCallState, retry_base

log = structlog.get_logger()


def backoff(failures: int) -> float:
    """Seconds to wait after that many failures in a row."""
    return float(min(2 ** min(failures - 1, 5), 30))


def retrying(retry: retry_base, *, complaint: str = "") -> AsyncRetrying:
    """Tries without end, with `backoff` between. The complaint is logged at each failure."""

    def complain(state: RetryCallState) -> None:
        if complaint and state.outcome:
            log.error(complaint, reason=str(state.outcome.exception()))

    return AsyncRetrying(
        retry=retry, wait=lambda state: backoff(state.attempt_number), before_sleep=complain
    )


class KeyedSemaphore:
    """For each key, a first-come first-served gate that lets `width` holders through at once."""

    def __init__(self, width: int = 1) -> None:
        self._width = width
        self._gates: WeakValueDictionary[Hashable, asyncio.Semaphore] = WeakValueDictionary()

    @asynccontextmanager
    async def hold(self, key: Hashable) -> AsyncIterator[None]:
        async with self._gates.setdefault(key, asyncio.Semaphore(self._width)):
            yield
