"""Keeps the index in step with its sources, inside their transaction."""

import hashlib
import secrets
import time
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Self

from bulkhead.gateway.db.handle import CompartmentTopic
from bulkhead.gateway.db.search_index.terms import TermPacker
from bulkhead.gateway.db.tables.search import compartment_index

_FIRST_MEMORY_ENTRY = 1 << 62
"""A line's entry has the line's id, and a memory's has one from here up."""


class EntryKind(StrEnum):
    LINE = "line"
    MEMORY = "memory"
    FILE = "file"
    KNOWLEDGE = "knowledge"


def memory_entry(memory: str) -> int:
    return _FIRST_MEMORY_ENTRY + int.from_bytes(hashlib.sha256(memory.encode()).digest()[:7])


def new_stamp() -> int:
    """Later ones are mostly higher, which makes changes quick to find. Nothing relies on it."""
    return time.time_ns() + secrets.randbelow(1_000)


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
        packer = TermPacker()
        rows = [
            {
                "id": entry.id,
                "kind": EntryKind.MEMORY if entry.memory_id else EntryKind.LINE,
                "stamp": new_stamp(),
                "terms": packer.pack(entry.text),
                "model": "",
                "private_to": entry.private_to,
                "expires_at": entry.expires_at,
                "memory_id": entry.memory_id,
                "message_id": entry.message_id,
                "session_id": entry.session_id,
                "turn": entry.turn,
            }
            for entry in entries
        ]
        self._db.insert_many(compartment_index, rows)

    def replace(self, entries: Sequence[Entry]) -> None:
        self.drop([entry.id for entry in entries])
        self.add(entries)

    def drop(self, ids: Collection[int]) -> None:
        if ids:
            self._db.run(self._db.delete(compartment_index).where(compartment_index.c.id.in_(ids)))
