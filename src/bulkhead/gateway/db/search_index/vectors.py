"""Which entries still lack a vector, and the saving of new ones."""

from collections.abc import Mapping
from dataclasses import dataclass

from sqlalchemy import ColumnElement, bindparam

from bulkhead.gateway.db.handle import CompartmentTopic
from bulkhead.gateway.db.tables.compartment import messages
from bulkhead.gateway.db.tables.search import search_entries as entries


@dataclass(frozen=True, slots=True)
class Unembedded:
    entry: int
    stamp: str
    speaker: str | None
    text: str
    record: str | None = None
    """If it is no line, the id by which its source gives its text."""


class Vectors(CompartmentTopic):
    def missing(self, model: str, limit: int) -> list[Unembedded]:
        """Entries that `model` has not seen: memories first, then the newest lines."""
        # Two ranges of an index, where `!=` would read all of it after every turn.
        return self._where(entries.c.model < model, limit) or self._where(
            entries.c.model > model, limit
        )

    def save(self, model: str, vectors: Mapping[Unembedded, bytes | None]) -> None:
        """Passes over what was edited or removed meanwhile. `None` is for a text with no vector."""
        unchanged = (
            self._db.select(entries, entries.c.id)
            .where(entries.c.id == bindparam("entry"), entries.c.stamp == bindparam("seen"))
            # A locked entry is being replaced, and waiting for it could deadlock with a rebuild.
            .with_for_update(key_share=True, skip_locked=True)
            .correlate(None)
        )
        statement = (
            self._db.update(entries)
            .where(entries.c.id == unchanged.scalar_subquery())
            .values(model=model, vector=bindparam("packed"))
        )
        rows = [
            {"entry": text.entry, "seen": text.stamp, "packed": vector}
            for text, vector in vectors.items()
        ]
        self._db.run(statement, rows)

    def _where(self, condition: ColumnElement[bool], limit: int) -> list[Unembedded]:
        said = self._db.select(messages, messages.c.text).where(
            messages.c.id == entries.c.message_id
        )
        speaker = said.with_only_columns(messages.c.speaker)
        query = (
            self._db.select(entries, entries.c.id, entries.c.stamp)
            .add_columns(speaker.label("speaker"), said.label("said"), entries.c.memory_id)
            .where(condition)
            .order_by(entries.c.model.desc(), entries.c.id.desc())
            .limit(limit)
        )
        return [
            Unembedded(row.id, row.stamp, row.speaker, row.said or "", row.memory_id)
            for row in self._db.run(query)
        ]
