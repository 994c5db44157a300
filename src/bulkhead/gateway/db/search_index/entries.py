"""Keeps the index in step with its sources, inside their transaction."""

import hashlib
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Self

from bulkhead.gateway.db.handle import CompartmentTopic, new_id
from bulkhead.gateway.db.search_index.terms import terms_of
from bulkhead.gateway.db.tables.search import search_entries, search_postings

FIRST_MEMORY_ENTRY = 1 << 62
"""A line's entry has the line's id, and a memory's has one from here up. So a bounded read from
the highest id down meets the memories first, and then the newest lines."""


def memory_entry(memory: str) -> int:
    return FIRST_MEMORY_ENTRY + int.from_bytes(hashlib.sha256(memory.encode()).digest()[:7])


def is_memory(entry: int) -> bool:
    return entry >= FIRST_MEMORY_ENTRY


@dataclass(frozen=True, slots=True, kw_only=True)
class Entry:
    """One text to be found, and what decides who may find it."""

    id: int
    text: str
    private_to: str | None
    message_id: int | None = None
    memory_id: str | None = None
    session_id: str | None = None
    turn: int | None = None
    expires_at: datetime | None = None

    @classmethod
    def of_line(cls, line: int, text: str, private_to: str | None, session: str, turn: int) -> Self:
        return cls(
            id=line,
            text=text,
            private_to=private_to,
            message_id=line,
            session_id=session,
            turn=turn,
        )

    @classmethod
    def of_memory(
        cls, memory: str, text: str, private_to: str | None, expires_at: datetime | None
    ) -> Self:
        return cls(
            id=memory_entry(memory),
            text=text,
            private_to=private_to,
            memory_id=memory,
            expires_at=expires_at,
        )


class Entries(CompartmentTopic):
    """Deleting a line or a memory needs no call here: foreign keys take its entry with it."""

    def add(self, entries: Sequence[Entry]) -> None:
        entry_rows, posting_rows = [], []
        for entry in entries:
            terms = Counter(terms_of(entry.text))
            facts = {
                "length": terms.total(),
                "private_to": entry.private_to,
                "session_id": entry.session_id,
                "turn": entry.turn,
                "expires_at": entry.expires_at,
            }
            source = {"message_id": entry.message_id, "memory_id": entry.memory_id}
            entry_rows.append({"id": entry.id, "stamp": new_id(), "model": "", **source, **facts})
            posting_rows += [
                {"term": term, "entry_id": entry.id, "times": times, **facts}
                for term, times in terms.items()
            ]
        self._db.insert_many(search_entries, entry_rows)
        self._db.insert_many(search_postings, posting_rows)

    def replace(self, entries: Sequence[Entry]) -> None:
        self.drop([entry.id for entry in entries])
        self.add(entries)

    def drop(self, ids: Collection[int]) -> None:
        if ids:
            self._db.run(self._db.delete(search_entries).where(search_entries.c.id.in_(ids)))
