"""Work that nobody waits for."""

import asyncio
from collections.abc import Coroutine
from typing import Any, TypeVar

import structlog

from bulkhead.adapters.errors import PlatformError

log = structlog.get_logger()

T = TypeVar("T")


class Chores:
    def __init__(self) -> None:
        self._running: set[asyncio.Task[Any]] = set()

    def start(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        """Chores begin in the order they are started. A failure is logged."""
        task = asyncio.create_task(work, name=getattr(work, "__qualname__", None))
        self._running.add(task)
        task.add_done_callback(self._finished)
        return task

    async def stop(self, grace: float = 0) -> None:
        """Cancel whatever has not finished after `grace` seconds."""
        try:
            if self._running and grace:
                await asyncio.wait(self._running, timeout=grace)
        finally:
            for task in self._running:
                task.cancel()
            await asyncio.gather(*self._running, return_exceptions=True)

    def _finished(self, task: asyncio.Task[Any]) -> None:
        self._running.discard(task)
        if not task.cancelled() and (error := task.exception()):
            log.warning("slack_chore_failed", chore=task.get_name(), error=describe(error))


def describe(error: BaseException) -> str:
    """For a log. Any exception but ours may quote a message or a token."""
    return str(error) if isinstance(error, PlatformError) else type(error).__name__
