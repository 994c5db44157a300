"""What a compartment holds, for a reader who is in none of its private places."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from itertools import starmap
from typing import Any

from sqlalchemy import ColumnElement, Select, Table, func

from bulkhead.gateway.db.handle import CompartmentTopic
from bulkhead.gateway.features.files.tables import files
from bulkhead.gateway.features.memory.queries import Memories, Memory
from bulkhead.gateway.features.memory.tables import memories, suggestions
from bulkhead.gateway.features.schedules.tables import schedules, timers

_CURRENT = memories.c.superseded_by.is_(None)


@dataclass(frozen=True, slots=True)
class Tally:
    shown: int
    private: int
    """How many came from a private channel or thread."""

    @property
    def total(self) -> int:
        return self.shown + self.private


@dataclass(frozen=True, slots=True)
class Tallies:
    memories: Tally
    suggestions: Tally
    files: Tally
    schedules: Tally


@dataclass(frozen=True, slots=True)
class FileLabel:
    name: str
    media_type: str
    size: int
    was_attached: bool
    made_at: datetime


class Contents(CompartmentTopic):
    def tallies(self) -> Tallies:
        return Tallies(
            self._tally(memories, _CURRENT),
            self.suggestions(),
            self._tally(files),
            self._tally(schedules),
        )

    def suggestions(self) -> Tally:
        return self._tally(suggestions)

    def memories(self, *, offset: int, limit: int) -> list[Memory]:
        """The newest first."""
        query = self._newest(memories, memories.c.id).where(_CURRENT)
        ids = list(self._db.run(query.offset(offset).limit(limit)).scalars())
        return Memories(self._db).by_id((), ids)

    def files(self, *, offset: int, limit: int) -> list[FileLabel]:
        c = files.c
        query = self._newest(
            files, c.name, c.media_type, c.size, c.source_key.is_not(None), c.made_at
        )
        return list(starmap(FileLabel, self._db.run(query.offset(offset).limit(limit))))

    def next_due(self, among: Collection[str]) -> dict[str, datetime]:
        """For each of these schedules that has not stopped."""
        query = self._db.select(schedules, schedules.c.id, timers.c.due_at).join(timers)
        rows = self._db.run(query.where(schedules.c.id.in_(among)))
        return {row.id: row.due_at for row in rows}

    def _newest(self, table: Table, *columns: Any) -> Select[Any]:
        query = self._db.select(table, *columns).where(table.c.private_to.is_(None))
        return query.order_by(table.c.made_at.desc(), table.c.id)

    def _tally(self, table: Table, *conditions: ColumnElement[bool]) -> Tally:
        counts = func.count().label("total"), func.count(table.c.private_to).label("private")
        row = self._db.run(self._db.select(table, *counts).where(*conditions)).one()
        return Tally(row.total - row.private, row.private)
