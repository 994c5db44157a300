"""A tenant's collections, who reads them, and the copy of each one's source."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from enum import StrEnum

from sqlalchemy import ColumnElement, func

from bulkhead.gateway.db.handle import TenantTopic, new_id, now
from bulkhead.gateway.db.queries.audit import AuditKind
from bulkhead.gateway.db.search_index.passages import NewPassage, Passages
from bulkhead.gateway.db.stores import TenantStore
from bulkhead.gateway.features.knowledge.indexing import add_batch
from bulkhead.gateway.features.knowledge.tables import (
    collection_documents,
    collection_readers,
    collections,
)
from bulkhead.routing.ids import CompartmentId


class Kind(StrEnum):
    FOLDER = "folder"
    GIT = "git"
    SITE = "site"


@dataclass(frozen=True, slots=True, kw_only=True)
class Collection:
    id: str = field(default_factory=new_id)
    name: str
    kind: Kind
    location: str
    tried_at: datetime | None = None
    """`None` makes it due."""
    synced_at: datetime | None = None
    problem: str | None = None
    """Why the last try failed."""


@dataclass(frozen=True, slots=True)
class Reader:
    compartment: CompartmentId
    made_by: str
    made_at: datetime
    from_template: bool
    """A tenant file that does not name it leaves it as it is."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Copy:
    """What is known of one document of a source."""

    id: str = field(default_factory=new_id)
    name: str
    title: str = ""
    link: str | None = None
    stamp: str = ""
    sha256: str = ""
    is_indexed: bool = False
    problem: str | None = None
    """Why its newest version is not the one in the index."""


@dataclass(frozen=True, slots=True)
class Collections:
    _store: TenantStore

    def all(self) -> list[Collection]:
        return self._where()

    def named(self, name: str) -> Collection | None:
        return next(iter(self._where(collections.c.name == name)), None)

    def read_by(self, compartment: CompartmentId) -> list[Collection]:
        readers = collection_readers.c
        theirs = self._store.select(collection_readers, readers.collection_id)
        return self._where(
            collections.c.id.in_(theirs.where(readers.compartment_id == compartment))
        )

    def readers(self, collection: Collection) -> list[Reader]:
        rows = self._store.find(collection_readers, collection_id=collection.id)
        return [
            Reader(row.compartment_id, row.made_by, row.made_at, bool(row.from_template))
            for row in rows
        ]

    def save(self, collection: Collection) -> None:
        values = {name: getattr(collection, name) for name in Collection.__dataclass_fields__}
        self._store.upsert(collections, **values)
        self._record("collection.save", collection)

    def remove(self, collection: Collection) -> None:
        self._store.remove(collections, id=collection.id)
        Passages(self._store, collection=collection.id).clear()
        self._record("collection.delete", collection)

    def add_reader(
        self,
        collection: Collection,
        compartment: CompartmentId,
        *,
        by: str,
        from_template: bool = False,
    ) -> None:
        keys = {"collection_id": collection.id, "compartment_id": compartment}
        if self._store.insert_if_new(
            collection_readers, **keys, made_by=by, made_at=now(), from_template=from_template
        ):
            self._record("collection.attach", collection, compartment)

    def hand_to_file(self, collection: Collection, compartment: CompartmentId) -> None:
        """From now on it reads only as long as the tenant file lists it."""
        keys = {"collection_id": collection.id, "compartment_id": compartment}
        self._store.change(collection_readers, keys, from_template=False)

    def remove_reader(self, collection: Collection, compartment: CompartmentId) -> None:
        keys = {"collection_id": collection.id, "compartment_id": compartment}
        if self._store.remove(collection_readers, **keys):
            self._record("collection.detach", collection, compartment)

    def lock(self, collection: Collection) -> bool:
        """Holds off its other syncs. False if it has been removed, or given another source."""
        c = collections.c
        same = self._store.select(collections, c.id).where(
            c.id == collection.id, c.kind == collection.kind, c.location == collection.location
        )
        return self._store.run(same.with_for_update()).first() is not None

    def make_due(self, collection: Collection) -> None:
        self._store.change(collections, {"id": collection.id}, tried_at=None)

    def note_sync(self, collection: Collection, problem: str | None) -> None:
        times = {"tried_at": now()} if problem else {"tried_at": now(), "synced_at": now()}
        self._store.change(collections, {"id": collection.id}, problem=problem, **times)

    def _where(self, *conditions: ColumnElement[bool]) -> list[Collection]:
        columns = collections.c[*Collection.__dataclass_fields__]
        query = self._store.select(collections, *columns).where(*conditions).order_by("name")
        found = [Collection(**row._asdict()) for row in self._store.run(query)]
        return [replace(each, kind=Kind(each.kind)) for each in found]

    def _record(self, action: str, about: Collection, reader: CompartmentId | None = None) -> None:
        self._store.audit.record(AuditKind.ADMIN, action, compartment=reader, collection=about.name)


@dataclass(frozen=True, slots=True)
class Copies(TenantTopic):
    """The documents of one collection."""

    _collection: str

    def all(self) -> list[Copy]:
        return self._where()

    def named(self, name: str) -> Copy | None:
        return next(iter(self._where(collection_documents.c.name == name)), None)

    def with_problems(self) -> list[Copy]:
        return self._where(collection_documents.c.problem.is_not(None))

    def link_of(self, document: str) -> str | None:
        return next(
            (each.link for each in self._where(collection_documents.c.id == document)), None
        )

    def count(self) -> int:
        c = collection_documents.c
        query = self._db.select(collection_documents, func.count())
        query = query.where(c.collection_id == self._collection, c.is_indexed)
        return int(self._db.run(query).scalar_one())

    def save(self, copy: Copy) -> None:
        values = {name: getattr(copy, name) for name in Copy.__dataclass_fields__}
        self._db.upsert(collection_documents, collection_id=self._collection, **values)

    def index_more(self, copy: Copy, passages: Sequence[NewPassage]) -> float:
        """The share that is done. Nothing is left to do for one that has been removed."""
        if self._db.find(collection_documents, id=copy.id).first() is None:
            return 1
        share = add_batch(self._index, copy.id, copy.title, passages)
        if share >= 1:
            self._db.change(collection_documents, {"id": copy.id}, is_indexed=True)
        return share

    def remove(self, copy: Copy) -> None:
        self._db.remove(collection_documents, id=copy.id)
        self._index.remove(copy.id)

    def clear(self) -> None:
        self._db.remove(collection_documents, collection_id=self._collection)
        self._index.clear()

    @property
    def _index(self) -> Passages:
        return Passages(self._db, collection=self._collection)

    def _where(self, *conditions: ColumnElement[bool]) -> list[Copy]:
        c = collection_documents.c
        query = self._db.select(collection_documents, *c[*Copy.__dataclass_fields__])
        query = query.where(c.collection_id == self._collection, *conditions).order_by(c.name)
        return [Copy(**row._asdict()) for row in self._db.run(query)]
