"""Makes the index again from its sources, a batch at a time."""

from dataclasses import dataclass
from typing import Generic, TypeVar

from bulkhead.gateway.db.handle import CompartmentTopic
from bulkhead.gateway.db.queries.transcript import entries_of
from bulkhead.gateway.db.search_index.entries import Entries, Entry, memory_entry
from bulkhead.gateway.db.tables.compartment import messages
from bulkhead.gateway.features.memory.tables import memories

Id = TypeVar("Id", int, str)


@dataclass(frozen=True, slots=True)
class Batch(Generic[Id]):
    entries: int
    resume_after: Id | None
    """`None` when there is no more."""


class Rebuild(CompartmentTopic):
    """Each batch locks its sources, so that an edit made meanwhile is not indexed over."""

    def lines(self, after: int, limit: int) -> Batch[int]:
        query = self._db.select(messages).where(messages.c.id > after).order_by(messages.c.id)
        rows = self._db.run(query.limit(limit).with_for_update(key_share=True)).all()
        entries = entries_of(rows)
        Entries(self._db).replace(entries)
        return Batch(len(entries), rows[-1].id if len(rows) == limit else None)

    def memories(self, after: str, limit: int) -> Batch[str]:
        query = self._db.select(memories).where(memories.c.id > after).order_by(memories.c.id)
        rows = self._db.run(query.limit(limit).with_for_update(key_share=True)).all()
        entries = [
            Entry.of_memory(row.id, row.text, row.private_to, row.expires_at)
            for row in rows
            if row.superseded_by is None
        ]
        Entries(self._db).drop([memory_entry(row.id) for row in rows])
        Entries(self._db).add(entries)
        return Batch(len(entries), rows[-1].id if len(rows) == limit else None)
