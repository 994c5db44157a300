"""Background tasks that are neither forgotten nor left running, and waits that grow."""

import asyncio
import contextvars
from collections.abc import AsyncIterator, Coroutine, Hashable
from contextlib import asynccontextmanager
from typing import Any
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


class BackgroundTasks:
    def __init__(self) -> None:
        self._tasks: set[asyncio.Task[None]] = set()

    def start(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        # A context of its own, or it would log under the trace id of whatever started it.
        task = asyncio.create_task(work, context=contextvars.Context())
        self._tasks.add(task)
        task.add_done_callback(self._ended)
        return task

    @property
    def is_idle(self) -> bool:
        return not self._tasks

    async def wind_up(self, grace: float) -> None:
        """Cancel each task once, and give it `grace` seconds before insisting."""
        for task in self._tasks:
            task.cancel()
        await self.close(grace)

    async def idle(self) -> None:
        while self._tasks:
            await asyncio.wait(self._tasks)

    async def close(self, grace: float = 0) -> None:
        """Give the tasks `grace` seconds to end, and cancel the rest."""
        if self._tasks and grace:
            await asyncio.wait(self._tasks, timeout=grace)
        while self._tasks:
            for task in self._tasks:
                task.cancel()
            await asyncio.wait(self._tasks, timeout=0.5)

    def _ended(self, task: asyncio.Task[None]) -> None:
        self._tasks.discard(task)
        if not task.cancelled() and (error := task.exception()):
            log.error("background task failed", exc_info=error)


class KeyedSemaphore:
    """For each key, a first-come first-served gate that lets `width` holders through at once."""

    def __init__(self, width: int = 1) -> None:
        self._width = width
        self._gates: WeakValueDictionary[Hashable, asyncio.Semaphore] = WeakValueDictionary()

    @asynccontextmanager
    async def hold(self, key: Hashable) -> AsyncIterator[None]:
        async with self._gates.setdefault(key, asyncio.Semaphore(self._width)):
            yield
