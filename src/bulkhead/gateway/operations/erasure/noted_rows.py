"""The features' rows that hold a person's words, and the reports that say they were shown."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import Any

from sqlalchemy import Table

from bulkhead.gateway.db.handle import Handle
from bulkhead.gateway.db.tables.handling import No
from bulkhead.gateway.features.installed import CONTEXT_SOURCES
from bulkhead.routing.ids import PersonId

_TABLES: dict[str, Table] = {
    field: table
    for source in CONTEXT_SOURCES
    if not isinstance(source.peoples_rows, No)
    for field, table in source.peoples_rows.items()
}
"""By the field of a report that lists their ids."""


class NotedRows:
    """At first, those that the person wrote."""

    def __init__(self, db: Handle, persons: Collection[PersonId]) -> None:
        self._ids: defaultdict[Table, set[str]] = defaultdict(set)
        for table in _TABLES.values():
            theirs = db.select(table, table.c.id).where(table.c.person_id.in_(persons))
            self.add(table, db.run(theirs).scalars())

    def is_empty(self) -> bool:
        return not any(self._ids.values())

    def of(self, table: Table) -> set[str]:
        return self._ids[table]

    def add(self, table: Table, ids: Iterable[str]) -> None:
        self._ids[table].update(ids)

    def any_in(self, report: Mapping[str, Any]) -> bool:
        return any(
            not self._ids[table].isdisjoint(report.get(field, ()))
            for field, table in _TABLES.items()
        )


def noted_tables() -> Iterable[Table]:
    return _TABLES.values()
