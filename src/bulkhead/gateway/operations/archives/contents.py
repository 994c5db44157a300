"""The tables that an archive draws on, as their declarations say."""

from collections.abc import Iterator
from dataclasses import dataclass
from pkgutil import resolve_name

from pydantic import BaseModel, create_model
from sqlalchemy import Table

from bulkhead.gateway.db import records as core
from bulkhead.gateway.db.record_values import Record
from bulkhead.gateway.db.tables.handling import (
    Exported,
    handling,
)
from bulkhead.gateway.features.installed import CONTEXT_SOURCES
from bulkhead.gateway.operations.tables import every_table


@dataclass(frozen=True, slots=True)
class Series:
    """One JSON Lines file of a compartment, with a record for each row of a table."""

    name: str
    record: type[Record]
    table: Table

    @property
    def columns(self) -> dict[str, str]:
        """By field. A reference drops its `_id`."""
        fields, names = self.record.model_fields, self.table.c
        columns = {field: field if field in names else f"{field}_id" for field in fields}
        return {field: column for field, column in columns.items() if column in names}


def _record(name: str) -> type[Record]:
    """A run's report also has the notes of every installed source of context."""
    record: type[Record] = resolve_name(name)
    if record is not core.Run:
        return record
    notes = [source.notes for source in CONTEXT_SOURCES if source.notes]
    bases: tuple[type[BaseModel], ...] = (*notes, core.Report)
    report = create_model("Report", __base__=bases)
    return create_model("Run", __base__=core.Run, report=(report | None, None))


def _declared() -> Iterator[Series]:
    for table in every_table():
        if isinstance(export := handling(table).export, Exported):
            series = Series(export.name or table.name, _record(export.record), table)
            stated = {*series.columns.values(), *export.left_out, "tenant_id", "compartment_id"}
            if forgotten := [column for column in table.c if column.name not in stated]:
                raise ValueError(f"{forgotten[0]} is neither in its record nor left out")
            yield series


SERIES = tuple(_declared())
"""Each refers only to those before it."""

_BY_NAME = {series.name: series for series in SERIES}
# These are more than a record for each row.
SESSIONS, MESSAGES = _BY_NAME["sessions"], _BY_NAME["messages"]
FILES, AUDIT = _BY_NAME["files"], _BY_NAME["audit"]
