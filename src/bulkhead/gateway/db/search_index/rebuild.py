"""Indexes the transcript again, a batch at a time."""

from dataclasses import dataclass
from typing import Generic, TypeVar

from bulkhead.gateway.db.handle import CompartmentTopic
from bulkhead.gateway.db.queries.transcript import entries_of
from bulkhead.gateway.db.search_index.entries import Entries
from bulkhead.gateway.db.tables.compartment import messages

Id = TypeVar("Id", int, str)


@dataclass(frozen=True, slots=True)
class Batch(Generic[Id]):
    entries: int
    resume_after: Id | None
    """`None` when there is no more."""


class Rebuild(CompartmentTopic):
    """Each batch locks its lines, so that an edit made meanwhile is not indexed over."""

    def lines(self, after: int, limit: int) -> Batch[int]:
        query = self._db.select(messages).where(messages.c.id > after).order_by(messages.c.id)
        rows = self._db.run(query.limit(limit).with_for_update(key_share=True)).all()
        entries = entries_of(rows)
        Entries(self._db).replace(entries)
        return Batch(len(entries), rows[-1].id if len(rows) == limit else None)
