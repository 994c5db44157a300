"""Discord's limits on starting sessions, which all of a bot's shards share."""

import asyncio
import time
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING

import structlog

if TYPE_CHECKING:
    from discord.types.gateway import SessionStartLimit

log = structlog.get_logger()

_SPACING_SECONDS = 5.25
"""Discord asks for five, as it sees them arrive."""
_DAY_SECONDS = 86_400


class SessionStarts:
    def __init__(self) -> None:
        self._queues: defaultdict[int, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._last_start: dict[int, float] = {}

    def limit_to(self, limit: "SessionStartLimit", shards: int) -> None:
        """Call before the first `turn`."""
        self._at_once = limit["max_concurrency"]
        self._daily, self._left = limit["total"], limit["remaining"]
        self._renews_at = time.monotonic() + limit["reset_after"] / 1000
        # A lone shard has nobody to collide with, and its own back-off paces it.
        self._spacing = _SPACING_SECONDS if shards > 1 else 0

    @asynccontextmanager
    async def turn(self, shard: int) -> AsyncIterator[None]:
        """Open the socket and identify inside. An attempt that fails has started nothing."""
        queue = shard % self._at_once
        async with self._queues[queue]:
            if queue in self._last_start:
                await asyncio.sleep(self._last_start[queue] + self._spacing - time.monotonic())
            await self._reserve()
            try:
                yield
            except BaseException:
                self._left += 1
                raise
            self._last_start[queue] = time.monotonic()

    async def _reserve(self) -> None:
        """Discord resets the token of a bot that goes past the day's allowance."""
        while self._left <= 0 and (wait := self._renews_at - time.monotonic()) > 0:
            log.error("discord.no_sessions_left_today", seconds_until_more=round(wait))
            await asyncio.sleep(wait)
        if time.monotonic() >= self._renews_at:
            self._left, self._renews_at = self._daily, time.monotonic() + _DAY_SECONDS
        self._left -= 1
