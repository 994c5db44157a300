"""Indexes the transcript and the passages again, a batch at a time."""

from dataclasses import dataclass
from typing import Generic, TypeVar

from bulkhead.gateway.db.handle import CompartmentTopic
from bulkhead.gateway.db.queries.transcript import entries_of
from bulkhead.gateway.db.search_index.entries import Entries, new_stamp
from bulkhead.gateway.db.search_index.passages import searched_text, unpacked
from bulkhead.gateway.db.search_index.terms import TermPacker
from bulkhead.gateway.db.tables.compartment import messages
from bulkhead.gateway.db.tables.search import collection_index, compartment_index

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

    def passages(self, after: int, limit: int, *, shared: bool) -> Batch[int]:
        """They keep their vectors, and the ids that reports name. `shared`: of collections."""
        table = collection_index if shared else compartment_index
        query = self._db.select(table).where(table.c.id > after, table.c.packed_text.is_not(None))
        rows = self._db.run(query.order_by(table.c.id).limit(limit)).all()
        packer = TermPacker()
        for row in rows:
            text = searched_text(row.kind, row.title, row.heading, unpacked(row.packed_text))
            if (terms := packer.pack(text)) != row.terms:
                self._db.change(table, {"id": row.id}, terms=terms, stamp=new_stamp())
        return Batch(0 if shared else len(rows), rows[-1].id if len(rows) == limit else None)
