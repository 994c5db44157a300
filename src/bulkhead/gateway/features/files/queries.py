"""A compartment's files. Search finds them by their passages."""

import hashlib
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Protocol

from sqlalchemy import Select, func

from bulkhead.gateway.contracts.hooks import IndexingStep
from bulkhead.gateway.db import walled
from bulkhead.gateway.db.handle import CompartmentTopic, Parameters, new_id, now
from bulkhead.gateway.db.privacy import asked_from, is_readable
from bulkhead.gateway.db.tables.tenant import compartments
from bulkhead.gateway.features.files.indexing import steps_for
from bulkhead.gateway.features.files.tables import files
from bulkhead.gateway.services.documents.document import Document
from bulkhead.routing.bindings import Compartment
from bulkhead.routing.ids import PersonId
from bulkhead.routing.places import Place


class OverQuota(Exception):
    pass


@dataclass(frozen=True, slots=True, kw_only=True)
class File:
    id: str
    name: str
    media_type: str
    size: int
    sha256: str
    characters: int
    indexed: int
    """How many of its characters search can find."""
    person_id: PersonId
    """Who attached it, or whom it was written for."""
    source_key: str | None
    """The message that it came with. `None` if the assistant wrote it."""
    private_to: Place | None
    made_at: datetime

    @property
    def is_image(self) -> bool:
        return self.media_type.startswith("image/")


class Source(Protocol):
    """Where a file comes from, and from whom. A `Scope` is one."""

    @property
    def compartment(self) -> Compartment: ...

    @property
    def person(self) -> PersonId: ...

    @property
    def private_to(self) -> Place | None: ...

    @property
    def inside(self) -> tuple[Place, ...]: ...


_DESCRIPTION = [files.c[name] for name in File.__dataclass_fields__]
_ALL = walled.select(files, *_DESCRIPTION).order_by(files.c.made_at.desc())
_READABLE = _ALL.where(is_readable(files.c.private_to))
_ONE_READABLE = _READABLE.limit(1)


class Files(CompartmentTopic):
    def add(
        self,
        source: Source,
        name: str,
        document: Document,
        quota: int,
        source_key: str | None = None,
        trace: str | None = None,
    ) -> File:
        """Raises `OverQuota`. Call `index_more` until it has no more to do."""
        # Locked, so that two files cannot both take the last of the room.
        ours = self._db.select(compartments, compartments.c.id)
        ours = ours.where(compartments.c.id == self._db.compartment_id)
        self._db.run(ours.with_for_update(key_share=True))
        if self.bytes_used() + len(document.content) > quota:
            raise OverQuota
        file = new_id()
        self._db.insert(
            files,
            id=file,
            name=name,
            media_type=document.media_type,
            size=len(document.content),
            sha256=hashlib.sha256(document.content).hexdigest(),
            person_id=source.person,
            source_key=source_key,
            trace=trace,
            private_to=source.private_to and str(source.private_to),
            made_at=now(),
            characters=len(document.text),
            indexed=0,
            text=document.text,
            content=document.content,
        )
        return self._read(_ALL.where(files.c.id == file))[0]

    def indexing(self, file_id: str) -> Iterator[IndexingStep]:
        """It reads the file now, and cuts it as the steps are asked for."""
        columns = files.c["id", "name", "media_type", "indexed", "text"]
        unfinished = (files.c.id == file_id) & (files.c.indexed < files.c.characters)
        row = self._db.run(self._db.select(files, *columns).where(unfinished)).first()
        return (
            steps_for(row.id, row.name, row.media_type, row.indexed, row.text) if row else iter(())
        )

    def index_more(self, source: Source, file_id: str) -> bool:
        """One step of `indexing`. Whether there is more to do."""
        step = next(self.indexing(file_id), None) if self.get(source.inside, file_id) else None
        if step:
            step.store(self._db)
        return step is not None and step.done < 1

    def readable(self, inside: Collection[Place], limit: int | None = None) -> list[File]:
        """The newest first."""
        return self._read(_READABLE.limit(limit), asked_from(inside))

    def any_readable(self, inside: Collection[Place]) -> bool:
        return bool(self._read(_ONE_READABLE, asked_from(inside)))

    def get(self, inside: Collection[Place], label: str) -> File | None:
        """By its id, or the newest with that name."""
        return next(iter(self.labelled(inside, label)), None)

    def labelled(self, inside: Collection[Place], label: str) -> list[File]:
        named = (files.c.id == label) | (files.c.name == label)
        return self._read(_READABLE.where(named), asked_from(inside))

    def text(self, file: File, start: int, length: int) -> str:
        part = func.substr(files.c.text, start + 1, length)
        query = self._db.select(files, part).where(files.c.id == file.id)
        return self._db.run(query).scalar() or ""

    def content(self, file_id: str) -> bytes | None:
        query = self._db.select(files, files.c.content).where(files.c.id == file_id)
        return self._db.run(query).scalar()

    def bytes_used(self) -> int:
        return int(self._db.run(self._db.select(files, func.sum(files.c.size))).scalar() or 0)

    def remove(self, file: File) -> None:
        self._db.remove(files, id=file.id)

    def from_message(self, source_key: str) -> list[File]:
        return self._read(_ALL.where(files.c.source_key == source_key))

    def _read(self, query: Select[Any], parameters: Parameters | None = None) -> list[File]:
        return [_file(row._asdict()) for row in self._db.run(query, parameters)]


def _file(row: dict[str, Any]) -> File:
    private_to = row.pop("private_to")
    return File(**row, private_to=private_to and Place.parse(private_to))
