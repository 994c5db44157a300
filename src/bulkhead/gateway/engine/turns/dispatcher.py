"""Sees to it that each session with messages is drained, by one drainer at a time."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Iterable
from contextlib import AbstractAsyncContextManager, asynccontextmanager

from bulkhead.adapters.background import BackgroundTasks
from bulkhead.gateway.db.handle import now
from bulkhead.gateway.db.queries.inbox import InboxItem
from bulkhead.gateway.engine.runtime import Runtime
from bulkhead.gateway.engine.turns.draining import Drainer
from bulkhead.gateway.services.spend.queries import Reservations
from bulkhead.routing.ids import Platform


class Dispatcher(ABC):
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._drainer = Drainer(runtime)
        self.limiter = self._drainer.limiter
        self.paused = False
        """Messages wait in the inbox meanwhile. Call `recover` after ending it."""

    @abstractmethod
    def running(self) -> AbstractAsyncContextManager[None]:
        """On leaving, what does not end in time stays in the inbox for another process."""

    @abstractmethod
    def wake(self, session: str, first: InboxItem | None = None) -> None:
        """Call after adding to a session's inbox. Giving its `first` open item may save a read."""

    @abstractmethod
    async def is_idle(self) -> bool:
        """Whether every session that was woken has been drained."""

    def interrupt(self, session: str, turns: Iterable[int]) -> None:
        """Call after halting them. The halt is what stops a turn; this only saves the wait."""
        self._drainer.cancel(turns)
        self.wake(session)  # One that waits for an approval has no task.

    async def recover(self, platform: Platform) -> None:
        """Take up whatever an earlier process left."""
        for session in await self._runtime.db.read(lambda tx: tx.inbox.open_sessions(platform)):
            self.wake(session)


class TaskDispatcher(Dispatcher):
    """For SQLite, which one process serves: a task drains each session."""

    def __init__(self, runtime: Runtime) -> None:
        super().__init__(runtime)
        self._drains = BackgroundTasks()
        self._has_news: dict[str, bool] = {}
        """For each session that is being drained, whether it was woken since that began."""
        self._alarms: dict[str, asyncio.TimerHandle] = {}
        """For each session that waits for an approval, to wake it when that expires."""

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        # This is the only server, so no model call is under way.
        await self._runtime.db.write(lambda tx: Reservations(tx).release_all())
        try:
            yield
        finally:
            await self.close(self._runtime.settings.drain_seconds)

    async def close(self, grace: float) -> None:
        self._drainer.closing = True
        await self._drains.close(grace)
        for alarm in self._alarms.values():
            alarm.cancel()

    async def idle(self) -> None:
        await self._drains.idle()

    def wake(self, session: str, first: InboxItem | None = None) -> None:
        if self.paused:
            return
        if alarm := self._alarms.pop(session, None):
            alarm.cancel()
        if session not in self._has_news and not self._drainer.closing:
            self._drains.start(self._drain(session, first))
        self._has_news[session] = True

    async def is_idle(self) -> bool:
        return self._drains.is_idle

    async def _drain(self, session: str, first: InboxItem | None) -> None:
        parked_until = None
        while self._has_news[session]:
            self._has_news[session] = False
            parked_until = await self._drainer.drain(session, first)
            first = None
        del self._has_news[session]
        if parked_until:
            seconds = (parked_until - now()).total_seconds()
            loop = asyncio.get_running_loop()
            self._alarms[session] = loop.call_later(seconds, self.wake, session)
