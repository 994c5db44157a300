"""The passages of files. They go with their file, by a foreign key."""

from collections.abc import Collection, Iterator

from bulkhead.gateway.db import walled
from bulkhead.gateway.db.handle import CompartmentTopic, Handle, Parameters
from bulkhead.gateway.db.privacy import asked_from, is_readable
from bulkhead.gateway.db.queries.transcript import Kind, Line
from bulkhead.gateway.db.search_index.entries import EntryKind, new_stamp
from bulkhead.gateway.db.search_index.passages import unpacked
from bulkhead.gateway.db.tables.search import compartment_index as index
from bulkhead.gateway.db.walled import listed
from bulkhead.routing.ids import PersonId
from bulkhead.routing.places import Place

_BY_ID = walled.select(index).where(
    index.c.id.in_(listed("ids")), index.c.kind == EntryKind.FILE, is_readable(index.c.private_to)
)


class FilePassages(CompartmentTopic):
    def add(self, file: Parameters, rows: list[Parameters]) -> None:
        """`rows` are from `rows_for`, with the offset as `number`. `file` is what they share."""
        self._db.insert_many(index, [{**row, **file, "stamp": new_stamp()} for row in rows])

    def by_id(self, ids: Collection[int], inside: Collection[Place]) -> list[Line]:
        """As lines of no conversation, since prompts and reports treat them as what was said."""
        if not ids:
            return []
        return [
            Line(
                id=row.id,
                session="",
                turn=0,
                kind=Kind.FILE,
                person=row.person_id,
                speaker=row.title,
                text=unpacked(row.packed_text),
                details={"file": row.file_id, "offset": row.number}
                | ({"page": row.page} if row.page else {}),
                private_to=row.private_to and Place.parse(row.private_to),
                said_at=row.made_at,
            )
            for row in self._db.run(_BY_ID, {"ids": list(ids), **asked_from(inside)})
        ]


def passages_from(db: Handle, persons: Collection[PersonId]) -> list[int]:
    """The ids of the passages of these people's files."""
    return list(
        db.run(db.select(index, index.c.id).where(index.c.person_id.in_(persons))).scalars()
    )


def every_passage(db: Handle) -> Iterator[tuple[PersonId, str]]:
    """Whose file each is from, and its text."""
    query = db.select(index, index.c.person_id, index.c.packed_text)
    for row in db.run(query.where(index.c.file_id.is_not(None))):
        yield row.person_id, unpacked(row.packed_text)
