"""Reads an index whole, or what has changed in it, for the copy that a process searches."""

from collections.abc import Collection, Sequence
from functools import cache
from typing import Any, NamedTuple

from sqlalchemy import Executable, Select, Table, bindparam, case, func, null, or_

from bulkhead.gateway.db import walled
from bulkhead.gateway.db.handle import CompartmentHandle
from bulkhead.gateway.db.tables.search import collection_index, compartment_index
from bulkhead.gateway.db.walled import listed

CHECKSUM_MODULUS = 2**31 - 1
_IDS_AT_ONCE = 5_000
_FILTERED_BY = ("private_to", "session_id", "turn", "expires_at")
_ONE_BESIDES = (
    walled.select(compartment_index, compartment_index.c.id)
    .where(
        or_(
            compartment_index.c.session_id.is_(None),
            compartment_index.c.session_id != bindparam("of_session"),
            compartment_index.c.turn < bindparam("from_turn"),
        )
    )
    .limit(1)
)

Rows = Sequence[tuple[Any, ...]]
"""Id, stamp, kind, private_to, session_id, turn, expires_at, terms and vector."""


class Totals(NamedTuple):
    """Any change to an index changes these."""

    rows: int
    checksum: int


class IndexRows:
    """The compartment's own index or, with `collection`, one of its tenant's."""

    def __init__(self, db: CompartmentHandle, collection: str | None, model: str | None) -> None:
        self._db = db
        self._sql = _statements(compartment_index if collection is None else collection_index)
        self._parameters = {"of_collection": collection, "of_model": model}
        self.key = db.tenant_id, db.compartment_id if collection is None else None, collection

    def totals(self) -> Totals:
        [(rows, checksum)] = self._read(self._sql.totals)
        return Totals(rows, int(checksum or 0))

    def has_any_besides(self, session: str, from_turn: int) -> bool:
        """Besides that session's lines from that turn on. For a compartment's own index."""
        return bool(self._read(_ONE_BESIDES, of_session=session, from_turn=from_turn))

    def stamped_after(self, stamp: int) -> Rows:
        return self._read(self._sql.stamped_after, after=stamp)

    def stamps(self) -> Sequence[tuple[int, int]]:
        """Each row's id and stamp."""
        return self._read(self._sql.stamps)

    def by_id(self, ids: Collection[int]) -> Rows:
        wanted = list(ids)
        return [
            row
            for start in range(0, len(wanted), _IDS_AT_ONCE)
            for row in self._read(self._sql.by_id, ids=wanted[start : start + _IDS_AT_ONCE])
        ]

    def _read(self, query: Executable, **parameters: object) -> Sequence[Any]:
        """The driver's own tuples. Thousands of `Row`s would set off a full garbage collection."""
        with self._db.run(query, parameters | self._parameters) as result:
            return result.cursor.fetchall()


class _Statements:
    def __init__(self, table: Table) -> None:
        def select(*columns: Any) -> Select[Any]:
            query = walled.select(table, *columns)
            if table is collection_index:
                return query.where(table.c.collection == bindparam("of_collection"))
            return query

        row = table.c
        facts = [row[name] if name in row else null().label(name) for name in _FILTERED_BY]
        vector = case((row.model == bindparam("of_model"), row.vector))
        whole = select(row.id, row.stamp, row.kind, *facts, row.terms, vector)
        self.totals = select(func.count(), func.sum(row.stamp % CHECKSUM_MODULUS))
        self.stamped_after = whole.where(row.stamp > bindparam("after"))
        self.stamps = select(row.id, row.stamp)
        self.by_id = whole.where(row.id.in_(listed("ids")))


@cache
def _statements(table: Table) -> _Statements:
    return _Statements(table)
