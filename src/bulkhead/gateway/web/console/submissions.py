"""A double click sends its form twice. The command runs once, and both get its reply."""

import asyncio
import hashlib
import json
from collections.abc import Callable, Coroutine, Mapping

from cachetools import TTLCache

from bulkhead.adapters.commands import Reply

_KEPT = 1_000
_SECONDS = 10


class Submissions:
    def __init__(self) -> None:
        self._recent: TTLCache[bytes, asyncio.Task[Reply]] = TTLCache(_KEPT, _SECONDS)

    async def once(
        self, form: Mapping[str, str], run: Callable[[], Coroutine[None, None, Reply]]
    ) -> Reply:
        """A form holds its session's token and its page's id, so no other is the same."""
        key = hashlib.sha256(json.dumps(form, sort_keys=True).encode()).digest()
        task = self._recent.get(key)
        if task is None:
            task = self._recent[key] = asyncio.create_task(run())
        try:
            return await task
        except Exception:
            self._recent.pop(key, None)  # It may go through at the next try.
            raise
