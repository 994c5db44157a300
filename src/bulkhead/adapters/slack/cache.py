"""A short memory for look-ups."""

import asyncio
from collections.abc import Callable, Coroutine, Hashable
from functools import partial
from typing import Any, Generic, TypeVar

from cachetools import TTLCache

T = TypeVar("T")

_SECONDS = 60
_ENTRIES = 10_000


class Cache(Generic[T]):
    """It keeps each look-up from its start. So a burst asks Slack once, and an answer that was
    on its way when `forget` was called is not kept.
    """

    def __init__(self, entries: int = _ENTRIES) -> None:
        self._look_ups: TTLCache[Hashable, asyncio.Task[T]] = TTLCache(entries, _SECONDS)

    async def get(
        self, key: Hashable, fetch: Callable[[], Coroutine[Any, Any, T]], *, fresh: bool = False
    ) -> T:
        look_up = None if fresh else self._look_ups.get(key)
        if look_up is None:
            look_up = self._look_ups[key] = asyncio.create_task(fetch())
            look_up.add_done_callback(partial(self._drop_if_empty, key))
        # Others may be waiting for it too.
        return await asyncio.shield(look_up)

    def peek(self, key: Hashable) -> T | None:
        look_up = self._look_ups.get(key)
        return _result(look_up) if look_up and look_up.done() else None

    def forget(self, key: Hashable) -> None:
        self._look_ups.pop(key, None)

    def clear(self) -> None:
        self._look_ups.clear()

    def _drop_if_empty(self, key: Hashable, look_up: asyncio.Task[T]) -> None:
        """Neither a failure nor "not found" is remembered: an invitation works at once."""
        if _result(look_up) is None and self._look_ups.get(key) is look_up:
            self.forget(key)


def _result(look_up: asyncio.Task[T]) -> T | None:
    return None if look_up.cancelled() or look_up.exception() else look_up.result()
