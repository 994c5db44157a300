"""Takes a session's messages through their turns and deliveries, in order."""

import asyncio
from collections.abc import Collection, Iterable
from datetime import datetime

import structlog

from bulkhead.adapters.errors import LookupFailed
from bulkhead.gateway.base.tasks import backoff
from bulkhead.gateway.db.errors import Erased
from bulkhead.gateway.db.queries.inbox import InboxItem, Stage
from bulkhead.gateway.engine.delivery.delivery import Delivery
from bulkhead.gateway.engine.delivery.sending import NextInLine
from bulkhead.gateway.engine.runtime import Runtime
from bulkhead.gateway.engine.turns.limiter import TurnLimiter
from bulkhead.gateway.engine.turns.runner import run_turn
from bulkhead.gateway.engine.turns.start import end_unrun, must_end_unrun

log = structlog.get_logger()


class Drainer:
    def __init__(self, runtime: Runtime) -> None:
        self.limiter = TurnLimiter()
        self.closing = False
        """Once it is set, answers are still delivered and no turn starts."""
        self._runtime = runtime
        self._running: dict[int, asyncio.Task[Delivery | None]] = {}

    @property
    def turns(self) -> Collection[int]:
        """Those under way."""
        return set(self._running)

    def cancel(self, turns: Iterable[int]) -> None:
        for turn in turns:
            if task := self._running.get(turn):
                task.cancel()

    async def drain(self, session: str, first: InboxItem | None = None) -> datetime | None:
        """One caller at a time. If the session then waits for an approval, says until when."""
        failures = 0
        known = NextInLine(first) if first else None
        while True:
            try:
                ahead, known = known, None
                item = ahead.item if ahead else await self._read_next(session)
                if item is None or item.address.platform not in self._runtime.adapters:
                    return None
                structlog.contextvars.bind_contextvars(trace=item.trace)
                if item.is_parked:
                    await Delivery(self._runtime, item).run()  # Its requests.
                    return item.parked_until
                if self.closing and item.stage is Stage.WAITING:
                    return None
                known = await self._advance(item)
                failures = 0
            except Erased:
                return None
            except LookupFailed as error:
                failures += 1
                log.warning("turn waits for the platform", reason=str(error))
                await asyncio.sleep(error.retry_after or backoff(failures) / 2)
            except Exception as error:
                failures += 1
                log.error("turn failed, and will be tried again", exc_info=error)
                await asyncio.sleep(backoff(failures) / 2)

    async def _read_next(self, session: str) -> InboxItem | None:
        return await self._runtime.db.read(lambda tx: tx.inbox.next_in(session))

    async def _advance(self, item: InboxItem) -> NextInLine | None:
        """`None` if the inbox must be read to learn what comes next."""
        if item.stage is Stage.DELIVERING:
            return await Delivery(self._runtime, item).run()
        if must_end_unrun(self._runtime, item):
            await end_unrun(self._runtime, item)
        elif delivery := await self._run_until_cancelled(item):
            return await delivery.run()
        return None

    async def _run_until_cancelled(self, item: InboxItem) -> Delivery | None:
        task = self._running[item.turn] = asyncio.create_task(self._run(item))
        try:
            return await task
        except asyncio.CancelledError:
            drain = asyncio.current_task()
            if drain and drain.cancelling():
                raise
            return None
        finally:
            # A process can take a session over from itself, after it was frozen.
            if self._running.get(item.turn) is task:
                del self._running[item.turn]

    async def _run(self, item: InboxItem) -> Delivery | None:
        async with self.limiter.slot(item):
            return None if self.closing else await run_turn(self._runtime, item)
