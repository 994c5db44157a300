"""The passages of documents. The index holds their text, since no other table has it cut up."""

import secrets
import zlib
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, Row, func

from bulkhead.gateway.db.handle import Parameters, TenantHandle
from bulkhead.gateway.db.privacy import asked_from, is_readable
from bulkhead.gateway.db.search_index.entries import EntryKind, new_stamp
from bulkhead.gateway.db.search_index.terms import TermPacker
from bulkhead.gateway.db.tables.columns import storable
from bulkhead.gateway.db.tables.search import collection_index, compartment_index
from bulkhead.routing.places import Place

AT_ONCE = 200
"""Passages in one transaction. More would keep SQLite's other writers waiting."""

# Above every line's id, below every memory's, and exact as a number in JSON.
_IDS = range(1 << 48, 1 << 52)


@dataclass(frozen=True, slots=True)
class NewPassage:
    text: str
    heading: str = ""
    page: int | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class StoredPassage:
    id: int
    collection: str | None
    """`None` if it is the compartment's own."""
    document: str
    number: int
    title: str
    text: str
    heading: str
    page: int | None


class Passages:
    """A compartment's knowledge or, with `collection`, one of its tenant's collections.

    Nothing ties them to a feature's tables, so call `remove` when a document goes.
    """

    def __init__(self, db: TenantHandle, collection: str | None = None) -> None:
        self._db = db
        self._collection = collection
        self._table = compartment_index if collection is None else collection_index
        self._ours = (
            compartment_index.c.document.is_not(None)
            if collection is None
            else collection_index.c.collection == collection
        )

    def add(
        self,
        document: str,
        title: str,
        passages: Sequence[NewPassage],
        first: int = 0,
        private_to: Place | None = None,
    ) -> None:
        """They are numbered from `first`."""
        if self._collection is None:
            owner = {"private_to": str(private_to) if private_to else None}
        elif private_to is None:
            owner = {"collection": self._collection}
        else:
            raise ValueError("a collection has no private places")
        packed = rows_for(EntryKind.KNOWLEDGE, title, passages, TermPacker())
        rows = [
            {**row, **owner, "document": document, "number": number, "stamp": new_stamp()}
            for number, row in enumerate(packed, first)
        ]
        self._db.insert_many(self._table, rows)

    def remove(self, document: str) -> None:
        self._db.run(self._db.delete(self._table).where(self._ours, self._of(document)))

    def clear(self) -> None:
        self._db.run(self._db.delete(self._table).where(self._ours))

    def count(self, document: str) -> int:
        query = self._db.select(self._table, func.count()).where(self._ours, self._of(document))
        return int(self._db.run(query).scalar_one())

    def read(
        self, document: str, first: int, count: int, inside: Collection[Place] = ()
    ) -> list[StoredPassage]:
        numbered = self._table.c.number.between(first, first + count - 1)
        return self._read(self._ours & self._of(document) & numbered, inside)

    def by_id(self, ids: Collection[int], inside: Collection[Place] = ()) -> list[StoredPassage]:
        return self._read(self._table.c.id.in_(ids), inside) if ids else []

    def _of(self, document: str) -> ColumnElement[bool]:
        return self._table.c.document == document

    def _read(self, chosen: ColumnElement[bool], inside: Collection[Place]) -> list[StoredPassage]:
        query = self._db.select(self._table).where(chosen)
        if self._collection is None:
            query = query.where(is_readable(self._table.c.private_to))
        # Sorted out here, or SQLite might walk through every document to find a few ids.
        rows = self._db.run(query, asked_from(inside))
        found = [self._stored(row) for row in rows if self._is_ours(row)]
        return sorted(found, key=lambda passage: (passage.document, passage.number))

    def _is_ours(self, row: Row[Any]) -> bool:
        if self._collection is None:
            return row.document is not None
        return bool(row.collection == self._collection)

    def _stored(self, row: Row[Any]) -> StoredPassage:
        return StoredPassage(
            id=row.id,
            collection=self._collection,
            document=row.document,
            number=row.number,
            title=row.title,
            text=unpacked(row.packed_text),
            heading=row.heading,
            page=row.page,
        )


def rows_for(
    kind: EntryKind, title: str, passages: Sequence[NewPassage], packer: TermPacker
) -> list[Parameters]:
    """The slow half of indexing, which needs no transaction."""
    return [
        {
            "id": entry,
            "kind": kind,
            "terms": packer.pack(searched_text(kind, title, passage.heading, passage.text)),
            "model": "",
            "title": title,
            "heading": passage.heading,
            "page": passage.page,
            "packed_text": zlib.compress(storable(passage.text).encode()),
        }
        for entry, passage in enumerate(passages, secrets.choice(_IDS))
    ]


def searched_text(kind: str, title: str, heading: str, text: str) -> str:
    """A file's name is left out, as it is often no more than "scan 12.pdf"."""
    return "\n".join(filter(None, [title if kind == EntryKind.KNOWLEDGE else "", heading, text]))


def unpacked(packed_text: bytes) -> str:
    return zlib.decompress(packed_text).decode()
