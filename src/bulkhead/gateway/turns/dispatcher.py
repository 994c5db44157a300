"""Drains each session's inbox in order, and many sessions at once."""

import asyncio
from collections.abc import Iterable

import structlog

from bulkhead.gateway.base.tasks import Background, backoff
from bulkhead.gateway.store.errors import Erased
from bulkhead.gateway.store.handle import now
from bulkhead.gateway.store.inbox import Item, Stage
from bulkhead.gateway.turns.delivery import Delivery
from bulkhead.gateway.turns.lanes import Lanes
from bulkhead.gateway.turns.runner import run_turn
from bulkhead.gateway.turns.runtime import Runtime
from bulkhead.gateway.turns.start import end_unrun, must_end_unrun
from bulkhead.routing.ids import Platform

log = structlog.get_logger()


class Dispatcher:
    def __init__(self, runtime: Runtime) -> None:
        self.lanes = Lanes()
        self._runtime = runtime
        self._drains = Background()
        self._has_news: dict[str, bool] = {}
        """For each session that is being drained, whether it was woken since it last looked."""
        self._running: dict[int, asyncio.Task[None]] = {}
        self._alarms: dict[str, asyncio.TimerHandle] = {}
        """For each session that waits for an approval, to wake it when that expires."""
        self._closing = False
        self.paused = False
        """Messages wait in the inbox meanwhile. Call `recover` after ending it."""

    def wake(self, session: str) -> None:
        """Call after adding to a session's inbox."""
        if self.paused:
            return
        if alarm := self._alarms.pop(session, None):
            alarm.cancel()
        if session not in self._has_news and not self._closing:
            self._drains.start(self._drain(session))
        self._has_news[session] = True

    def interrupt(self, session: str, turns: Iterable[int]) -> None:
        """Call after halting them. The halt is what stops a turn; this only saves the wait."""
        for turn in turns:
            if task := self._running.get(turn):
                task.cancel()
        self.wake(session)  # One that waits for an approval has no task.

    async def recover(self, platform: Platform) -> None:
        """Take up whatever an earlier process left."""
        for session in await self._runtime.db.read(lambda tx: tx.inbox.open_sessions(platform)):
            self.wake(session)

    async def idle(self) -> None:
        await self._drains.idle()

    async def close(self, grace: float) -> None:
        """What does not end in time stays in the inbox, for the next process."""
        self._closing = True
        for alarm in self._alarms.values():
            alarm.cancel()
        await self._drains.close(grace)

    async def _drain(self, session: str) -> None:
        failures = 0
        while True:
            self._has_news[session] = False
            try:
                item = await self._runtime.db.read(lambda tx: tx.inbox.next_in(session))
                if item and item.is_parked:
                    await self._ask_and_leave(item)
                    item = None
                if item is None and self._has_news[session]:
                    continue
                if item is None or (self._closing and item.stage is Stage.WAITING):
                    break
                structlog.contextvars.bind_contextvars(trace=item.trace)
                await self._advance(item)
                failures = 0
            except Erased:
                break
            except Exception as error:
                failures += 1
                log.error("turn failed, and will be tried again", exc_info=error)
                await asyncio.sleep(backoff(failures) / 2)
        del self._has_news[session]

    async def _ask_and_leave(self, item: Item) -> None:
        """Post its requests. Then nothing runs for the session until somebody decides."""
        assert item.parked_until
        await Delivery(self._runtime, item).run()
        if earlier := self._alarms.get(item.session):
            earlier.cancel()
        seconds = (item.parked_until - now()).total_seconds()
        loop = asyncio.get_running_loop()
        self._alarms[item.session] = loop.call_later(seconds, self.wake, item.session)

    async def _advance(self, item: Item) -> None:
        if item.stage is Stage.DELIVERING:
            await Delivery(self._runtime, item).run()
        elif must_end_unrun(self._runtime, item):
            await end_unrun(self._runtime, item)
        else:
            await self._run_until_interrupted(item)

    async def _run_until_interrupted(self, item: Item) -> None:
        task = self._running[item.turn] = asyncio.create_task(self._run(item))
        try:
            await task
        except asyncio.CancelledError:
            drain = asyncio.current_task()
            if drain and drain.cancelling():
                raise
        finally:
            del self._running[item.turn]

    async def _run(self, item: Item) -> None:
        async with self.lanes.slot(item):
            if not self._closing:
                await run_turn(self._runtime, item)
