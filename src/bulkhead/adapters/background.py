"""Background tasks that are neither forgotten nor left running."""

import asyncio
import contextvars
from collections.abc import Coroutine
from typing import Any, TypeVar

import structlog

log = structlog.get_logger()

T = TypeVar("T")


class BackgroundTasks:
    def __init__(self) -> None:
        self._tasks: set[asyncio.Task[Any]] = set()

    def start(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        """Tasks begin in the order they are started. A failure is logged."""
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
        try:
            if self._tasks and grace:
                await asyncio.wait(self._tasks, timeout=grace)
        finally:
            while self._tasks:
                for task in self._tasks:
                    task.cancel()
                await asyncio.wait(self._tasks, timeout=0.5)

    def _ended(self, task: asyncio.Task[Any]) -> None:
        self._tasks.discard(task)
        if not task.cancelled() and (error := task.exception()):
            log.error("background task failed", exc_info=error)
