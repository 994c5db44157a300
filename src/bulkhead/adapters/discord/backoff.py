"""Pauses between attempts."""

import asyncio
import random

_FIRST_SECONDS = 0.25
_LONGEST_SECONDS = 100.0
"""Discord resets the token of a bot that opens 1,000 sessions in a day: one every 87 seconds."""


class Backoff:
    def __init__(self) -> None:
        self._seconds = _FIRST_SECONDS

    def reset(self) -> None:
        self._seconds = _FIRST_SECONDS

    def lasted(self, seconds: float) -> None:
        """An attempt that held for longer than the longest pause was a success."""
        if seconds > _LONGEST_SECONDS:
            self.reset()

    async def pause(self, at_least: float = 0) -> None:
        await asyncio.sleep(max(at_least, self._seconds * random.uniform(1, 1.2)))
        self._seconds = min(self._seconds * 2, _LONGEST_SECONDS)
