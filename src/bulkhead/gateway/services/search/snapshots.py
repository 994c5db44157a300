"""Keeps the snapshots of the indexes that were searched most lately."""

import threading
from collections.abc import Hashable
from typing import TYPE_CHECKING

from bulkhead.gateway.db.search_index.rows import IndexRows

if TYPE_CHECKING:
    from bulkhead.gateway.services.search.snapshot import Snapshot

MOST_BYTES = 256_000_000


class Snapshots:
    """Each is checked against the database at every use, so nobody has to tell it of a change."""

    def __init__(self) -> None:
        self._kept: dict[Hashable, Snapshot] = {}
        self._bytes = 0
        self._lock = threading.Lock()

    def has(self, index: IndexRows) -> bool:
        return index.key in self._kept

    def of(self, index: IndexRows) -> "Snapshot":
        # NumPy is slow to import, so it waits for the first search.
        from bulkhead.gateway.services.search.snapshot import Snapshot

        snapshot = (self._kept.get(index.key) or Snapshot()).refreshed(index)
        with self._lock:
            self._forget(index.key)
            while self._kept and self._bytes + snapshot.size > MOST_BYTES:
                self._forget(next(iter(self._kept)))
            self._kept[index.key] = snapshot
            self._bytes += snapshot.size
        return snapshot

    def _forget(self, key: Hashable) -> None:
        if snapshot := self._kept.pop(key, None):
            self._bytes -= snapshot.size
