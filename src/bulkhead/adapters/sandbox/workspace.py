"""Everything said in the sandbox. It lives in memory, and goes with the process."""

import asyncio
import time
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from bulkhead.adapters.sandbox.entries import Entry
from bulkhead.routing.envelopes import Address
from bulkhead.routing.ids import MessageId

MAX_ENTRIES = 2000


class Workspace:
    def __init__(self) -> None:
        self._entries: dict[MessageId, Entry] = {}
        self._last_microsecond = 0
        self.next_change = asyncio.Event()
        """Set once, then replaced. Take it before reading, and no change can be missed."""

    def __iter__(self) -> Iterator[Entry]:
        """Oldest first."""
        return iter(self._entries.values())

    def get(self, entry: MessageId) -> Entry | None:
        return self._entries.get(entry)

    def can_hold(self, address: Address) -> bool:
        """False for a thread whose opening post is not in that channel, as after a restart."""
        if address.thread is None:
            return True
        opening = self.get(MessageId(address.thread))
        return opening is not None and opening.address == replace(address, thread=None)

    def draft(self, address: Address, text: str) -> Entry:
        """An entry with a new id. Ids come from the clock, so a restart repeats none."""
        self._last_microsecond = max(time.time_ns() // 1000, self._last_microsecond + 1)
        seconds, fraction = divmod(self._last_microsecond, 1_000_000)
        entry = MessageId(f"{seconds}.{fraction:06}")
        return Entry(id=entry, address=address, at=datetime.now(UTC), text=text)

    def add(self, entry: Entry) -> None:
        self._entries[entry.id] = entry
        if len(self._entries) > MAX_ENTRIES:
            self.remove(next(iter(self._entries)))
        self._announce()

    def update(self, entry: MessageId, **changes: Any) -> None:
        """An entry that is gone stays gone."""
        if found := self.get(entry):
            self._entries[entry] = replace(found, **changes)
            self._announce()

    def remove(self, entry: MessageId) -> None:
        """Its thread goes with it."""
        self._entries = {
            kept.id: kept for kept in self if entry not in (kept.id, kept.address.thread)
        }
        self._announce()

    def _announce(self) -> None:
        self.next_change.set()
        self.next_change = asyncio.Event()
