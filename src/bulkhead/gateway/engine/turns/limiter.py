"""How many turns run at once, so that no compartment and no backlog can crowd out the rest."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from datetime import datetime, timedelta

from bulkhead.gateway.base import limits
from bulkhead.gateway.base.tasks import KeyedSemaphore
from bulkhead.gateway.db.handle import now
from bulkhead.gateway.db.queries.inbox import InboxItem
from bulkhead.routing.ids import Platform

_BACKLOG_TURNS = 4
_BACKLOG_AGE = timedelta(minutes=1)
_SUSPECT_ATTEMPTS = 2


class TurnLimiter:
    def __init__(self) -> None:
        self._suspects = asyncio.Semaphore(1)
        self._backlog = asyncio.Semaphore(_BACKLOG_TURNS)
        self._compartments = KeyedSemaphore(limits.TURNS_IN_A_COMPARTMENT)
        self._process = asyncio.Semaphore(limits.TURNS_IN_A_PROCESS)
        self._live_from: dict[Platform, datetime] = {}

    def connected(self, platform: Platform) -> None:
        """What was sent well before this is a backlog, and makes way for live messages."""
        self._live_from[platform] = now() - _BACKLOG_AGE

    @asynccontextmanager
    async def slot(self, item: InboxItem) -> AsyncIterator[None]:
        async with AsyncExitStack() as held:
            # The narrowest first, so that a turn waiting there holds nothing that others need.
            if item.attempts >= _SUSPECT_ATTEMPTS:
                # One at a time, or a message that kills the process would condemn its neighbours.
                await held.enter_async_context(self._suspects)
            elif item.sent_at < self._live_from.get(item.address.platform, item.sent_at):
                await held.enter_async_context(self._backlog)
            await held.enter_async_context(self._compartments.hold(item.compartment))
            await held.enter_async_context(self._process)
            yield
