"""Knows when the gateway was not listening, and has that time read back."""

import asyncio
import time
from datetime import timedelta

import structlog
from tenacity import retry_if_exception_type

from bulkhead.adapters.protocol import Adapter
from bulkhead.adapters.read_back import ReadsBack
from bulkhead.gateway.base.tasks import retrying
from bulkhead.gateway.db.errors import StoreUnavailable
from bulkhead.gateway.db.handle import now
from bulkhead.gateway.engine.intake.catch_up import CatchUp
from bulkhead.gateway.engine.intake.departures import check_installations
from bulkhead.gateway.engine.intake.rereading import Rereading
from bulkhead.gateway.engine.intake.survey import survey
from bulkhead.gateway.engine.intake.waiting import Waiting
from bulkhead.gateway.engine.runtime import Runtime

log = structlog.get_logger()

_NOTE_EVERY_SECONDS = 30
_BRIEF_SECONDS = 90
"""Slack repeats an event for five minutes, so a shorter break than this loses nothing."""
_UNNOTICED = timedelta(minutes=2)
"""How long a dead socket can pass for a live one."""


class Listening:
    def __init__(
        self,
        runtime: Runtime,
        adapter: Adapter,
        catch_up: CatchUp,
        waiting: Waiting,
        rereading: Rereading,
    ) -> None:
        self._runtime = runtime
        self._adapter = adapter
        self._catch_up = catch_up
        self._waiting = waiting
        self._rereading = rereading
        self._last_listened: float | None = None
        self._survey: asyncio.Task[None] | None = None

    def connected(self) -> None:
        last, self._last_listened = self._last_listened, time.time()
        if self._adapter.redelivers and last and self._last_listened - last < _BRIEF_SECONDS:
            self._runtime.background.start(check_installations(self._runtime.db, self._adapter))
        else:
            self._read_back()

    async def keep_noting(self) -> None:
        """Stores how far all has been heard, which is where the next read-back begins."""
        database_was_down = False
        while True:
            await asyncio.sleep(_NOTE_EVERY_SECONDS)
            if not await self._adapter.is_connected():
                continue
            self._last_listened = time.time()
            if database_was_down and self._adapter.redelivers:
                self._read_back()  # The platform may have given up on what was not acknowledged.
            database_was_down = False
            try:
                await self._note()
            except StoreUnavailable:
                database_was_down = True

    async def _note(self) -> None:
        if self._catch_up.is_caught_up:
            platform, until = self._adapter.platform, now() - _UNNOTICED
            await self._runtime.db.write(lambda tx: tx.listening.advance(platform, until))

    def _read_back(self) -> None:
        self._catch_up.missed_everything()
        if self._survey:
            self._survey.cancel()
        self._survey = self._runtime.background.start(self._find_gaps())

    async def _find_gaps(self) -> None:
        db = self._runtime.db
        unavailable = retry_if_exception_type(StoreUnavailable)
        async for attempt in retrying(unavailable, complaint="read-back not begun"):
            with attempt:
                await self._waiting.resume()
                await check_installations(db, self._adapter)
                recent = await survey(db, self._adapter, self._catch_up)
                if isinstance(self._adapter, ReadsBack):
                    # Unanswered messages have the first claim on the platform's history calls.
                    await self._catch_up.gaps_closed()
                    await self._rereading.run(
                        self._adapter, recent, self._catch_up.absence.ended_at
                    )
