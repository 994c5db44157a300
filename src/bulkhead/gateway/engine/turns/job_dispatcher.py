"""For PostgreSQL: each session is drained by a job, in whichever process takes it."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress

import structlog

from bulkhead.adapters.background import BackgroundTasks
from bulkhead.gateway.base import limits
from bulkhead.gateway.db.errors import StoreUnavailable
from bulkhead.gateway.db.queries.inbox import InboxItem
from bulkhead.gateway.db.unscoped.jobs import Jobs
from bulkhead.gateway.db.unscoped.leases import TakenOver
from bulkhead.gateway.db.unscoped.postgres import Postgres
from bulkhead.gateway.engine.runtime import Runtime
from bulkhead.gateway.engine.turns.dispatcher import Dispatcher

log = structlog.get_logger()

_SWEEP_SECONDS = 1
_HALT_POLL_SECONDS = 0.25
_PARTING_SECONDS = 1
_ABORTING_SECONDS = 10
"""For the turns that outlast the drain to end. A worker that takes longer is stuck."""


class JobDispatcher(Dispatcher):
    def __init__(self, runtime: Runtime, backend: Postgres, *, takes_turns: bool) -> None:
        super().__init__(runtime)
        self._jobs = Jobs(backend, self._drain, runtime.settings.takeover_seconds)
        self._takes_turns = takes_turns
        self._wakes = BackgroundTasks()

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        worker, upkeep = BackgroundTasks(), BackgroundTasks()
        async with self._jobs.opened():
            if self._takes_turns:
                worker.start(_repeat(self._work, _SWEEP_SECONDS))
                upkeep.start(_repeat(self._sweep, _SWEEP_SECONDS))
                upkeep.start(_repeat(self._cancel_halted, _HALT_POLL_SECONDS))
            try:
                yield
            finally:
                self._drainer.closing = True
                upkeep.start(self._jobs.keep_beating())
                await worker.wind_up(self._runtime.settings.drain_seconds + _ABORTING_SECONDS)
                await upkeep.close()
                await self._wakes.close(_PARTING_SECONDS)

    def wake(self, session: str, first: InboxItem | None = None) -> None:
        if not self.paused:
            self._wakes.start(self._add_job(session))

    async def is_idle(self) -> bool:
        return self._wakes.is_idle and not await self._jobs.sessions() and self._wakes.is_idle

    async def _add_job(self, session: str) -> None:
        with suppress(StoreUnavailable):  # The message is stored, so a sweep will find it.
            await self._jobs.add(session)

    async def _work(self) -> None:
        if not self.paused:
            await self._jobs.work(limits.TURNS_IN_A_PROCESS, self._runtime.settings.drain_seconds)

    async def _drain(self, session: str) -> None:
        try:
            await self._drainer.drain(session)
        except TakenOver:
            log.warning("session taken over", session=session)
        except asyncio.CancelledError:
            self.wake(session)  # For another worker.
            raise

    async def _sweep(self) -> None:
        """Finds what no job covers: a lost wake, a lapsed approval, a silent worker's sessions."""
        if taken := await self._jobs.take_over_stalled():
            log.warning("taking over from a silent worker", sessions=taken)
            self._runtime.monitor.metrics.takeovers.add("session", taken)
        platforms = self._runtime.adapters
        covered = await self._jobs.sessions()
        ready = await self._runtime.db.read(
            lambda tx: {each for name in platforms for each in tx.inbox.ready_sessions(name)}
        )
        for session in ready - covered:
            await self._jobs.add(session)

    async def _cancel_halted(self) -> None:
        """`stop` reaches another process, and says so only through the inbox."""
        if turns := self._drainer.turns:
            halted = await self._runtime.db.read(lambda tx: tx.inbox.halted_among(turns))
            self._drainer.cancel(halted)


async def _repeat(work: Callable[[], Awaitable[None]], seconds: float) -> None:
    failed = False
    while True:
        try:
            await work()
            failed = False
        except Exception as error:
            if not failed:
                reason = str(error) if isinstance(error, StoreUnavailable) else None
                log.error("jobs are held up", reason=reason, exc_info=error)
            failed = True
            if (task := asyncio.current_task()) and task.cancelling():
                return  # It failed while it was stopping, which hid the cancellation.
        await asyncio.sleep(seconds)
