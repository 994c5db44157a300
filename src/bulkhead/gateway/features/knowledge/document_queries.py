"""A compartment's own documents."""

import hashlib
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, func

from bulkhead.gateway.db.handle import CompartmentTopic, new_id, now
from bulkhead.gateway.db.privacy import asked_from, is_readable
from bulkhead.gateway.db.search_index.passages import NewPassage, Passages
from bulkhead.gateway.features.knowledge.indexing import add_batch, passages_of
from bulkhead.gateway.features.knowledge.tables import knowledge_documents as table
from bulkhead.gateway.services.documents.document import Document
from bulkhead.routing.places import Place

c = table.c


@dataclass(frozen=True, slots=True, kw_only=True)
class Kept:
    id: str
    name: str
    title: str
    size: int
    """Of its text, in bytes. The file itself is not kept."""
    sha256: str
    private_to: str | None
    made_at: datetime
    is_indexed: bool


_LISTED = c[*Kept.__dataclass_fields__]


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


class Documents(CompartmentTopic):
    def readable(self, inside: Collection[Place]) -> list[Kept]:
        return self._where(is_readable(c.private_to), **asked_from(inside))

    def named(self, name: str, private_to: Place | None) -> Kept | None:
        place = c.private_to == (private_to and str(private_to))
        return next(iter(self._where(c.name == name, place)), None)

    def bytes_used(self) -> int:
        return int(self._db.run(self._db.select(table, func.sum(c.size))).scalar() or 0)

    def put(self, name: str, document: Document, private_to: Place | None) -> str:
        """In place of any other of its name. It is not found until `index_more` is called."""
        if old := self.named(name, private_to):
            self.remove(old.id)
        self._db.insert(
            table,
            id=(made := new_id()),
            name=name,
            title=document.title or name,
            media_type=document.media_type,
            size=len(document.text.encode(errors="replace")),
            sha256=digest(document.content),
            private_to=private_to and str(private_to),
            made_at=now(),
            is_indexed=False,
            text=document.text,
        )
        return made

    def put_whole(self, name: str, document: Document, private_to: Place | None = None) -> str:
        """For one that is small enough to index in a single transaction."""
        made, passages = self.put(name, document, private_to), passages_of(document)
        while self.index_more(made, passages) < 1:
            pass
        return made

    def index_more(self, document: str, passages: Sequence[NewPassage]) -> float:
        """The share that is done. Nothing is left to do for one that has been removed."""
        query = self._db.select(table, c.title, c.private_to).where(c.id == document)
        row = self._db.run(query.with_for_update()).first()
        if row is None:
            return 1
        place = Place.parse(row.private_to) if row.private_to else None
        share = add_batch(Passages(self._db), document, row.title, passages, place)
        if share >= 1:
            self._db.change(table, {"id": document}, is_indexed=True)
        return share

    def index_the_rest(self) -> Iterator[None]:
        """After an import. It yields between batches."""
        for kept in self._where(~c.is_indexed):
            row = self._db.find(table, id=kept.id).one()
            passages = (
                passages_of(Document(row.media_type, b"", row.text)) if row.text.strip() else []
            )
            while passages and self.index_more(kept.id, passages) < 1:
                yield
            yield

    def remove(self, document: str) -> None:
        self._db.remove(table, id=document)
        Passages(self._db).remove(document)

    def _where(self, *conditions: ColumnElement[bool], **parameters: Any) -> list[Kept]:
        query = self._db.select(table, *_LISTED).where(*conditions).order_by(c.name, c.id)
        return [Kept(**row._asdict()) for row in self._db.run(query, parameters)]
