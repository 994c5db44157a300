"""Which entries still lack a vector, and the saving of new ones."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, Row, bindparam

from bulkhead.gateway.db.handle import CompartmentHandle
from bulkhead.gateway.db.search_index.entries import new_stamp
from bulkhead.gateway.db.search_index.passages import searched_text, unpacked
from bulkhead.gateway.db.tables.compartment import messages
from bulkhead.gateway.db.tables.search import collection_index, compartment_index


@dataclass(frozen=True, slots=True)
class Unembedded:
    entry: int
    stamp: int
    text: str
    record: str | None = None
    """If the index cannot tell its text, the id by which its source gives it."""


class Vectors:
    """The compartment's or, if `shared`, those of all its tenant's collections."""

    def __init__(self, db: CompartmentHandle, *, shared: bool) -> None:
        self._db = db
        self._table = collection_index if shared else compartment_index

    def missing(self, model: str, limit: int) -> list[Unembedded]:
        """Entries that `model` has not seen, the newest first."""
        # Two ranges of an index, where `!=` would read all of it after every turn.
        seen_by = self._table.c.model
        return self._where(seen_by < model, limit) or self._where(seen_by > model, limit)

    def save(self, model: str, vectors: Mapping[Unembedded, bytes | None]) -> None:
        """Passes over what was edited or removed meanwhile. `None` is for a text with no vector."""
        table = self._table
        unchanged = (
            self._db.select(table, table.c.id)
            .where(table.c.id == bindparam("entry"), table.c.stamp == bindparam("seen"))
            # A locked entry is being replaced, and waiting for it could deadlock with a rebuild.
            .with_for_update(key_share=True, skip_locked=True)
            .correlate(None)
        )
        statement = (
            self._db.update(table)
            .where(table.c.id == unchanged.scalar_subquery())
            .values(model=model, vector=bindparam("packed"), stamp=bindparam("renewed"))
        )
        rows = [
            {"entry": text.entry, "seen": text.stamp, "packed": vector, "renewed": new_stamp()}
            for text, vector in vectors.items()
        ]
        self._db.run(statement, rows)

    def _where(self, condition: ColumnElement[bool], limit: int) -> list[Unembedded]:
        table = self._table
        query = self._db.select(table).where(condition)
        if table is compartment_index:
            said = self._db.select(messages, messages.c.text)
            said = said.where(*self._db.own(table), messages.c.id == table.c.message_id)
            speaker = said.with_only_columns(messages.c.speaker)
            query = query.add_columns(said.label("said"), speaker.label("speaker"))
        query = query.order_by(table.c.model.desc(), table.c.stamp.desc()).limit(limit)
        return [_unembedded(row) for row in self._db.run(query)]


def _unembedded(row: Row[Any]) -> Unembedded:
    if row.packed_text is not None:
        text = searched_text(row.kind, row.title, row.heading, unpacked(row.packed_text))
        return Unembedded(row.id, row.stamp, text)
    text = f"{row.speaker}: {row.said}" if row.said and row.said.strip() else ""
    return Unembedded(row.id, row.stamp, text, row.memory_id)
