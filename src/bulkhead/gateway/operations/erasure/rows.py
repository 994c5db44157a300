"""Finds rows by the tables' declarations, so that a new table is erased with no change here."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TypeVar

from sqlalchemy import ColumnElement, Table

from bulkhead.gateway.contracts.jobs import DueJob
from bulkhead.gateway.db.handle import Handle
from bulkhead.gateway.db.tables import Wall
from bulkhead.gateway.db.tables.columns import has_prose
from bulkhead.gateway.db.tables.handling import (
    Expires,
    handling,
)
from bulkhead.gateway.db.tables.spend import caps, reservations, spend_totals
from bulkhead.gateway.features.installed import FEATURES
from bulkhead.gateway.operations.tables import every_table

T = TypeVar("T")

BATCH = 50
"""Rows a statement, or a transaction. More would keep SQLite's other writers waiting."""
BY_SUBJECT = (caps, spend_totals, reservations)
"""These name a compartment or a person inside a text, where no declaration shows it."""
DUE_TABLES = tuple(
    job.table for feature in FEATURES for job in feature.jobs if isinstance(job, DueJob)
)
"""Each row is work that falls due later, for a compartment and on somebody's behalf."""


def tables_with(column: str, *walls: Wall) -> list[Table]:
    """Those that refer to others come first. With no `walls`, those behind any."""
    return [
        table
        for table in reversed(every_table())
        if column in table.c and table.info["wall"] in (walls or Wall)
        if not table.info.get("append_only")
    ]


def texts_written_by_runs(*walls: Wall) -> list[Table]:
    """Their `trace` names the run that wrote the text, if one did."""
    return [table for table in tables_with("trace", *walls) if has_prose(table)]


def expiring() -> list[tuple[Table, Expires]]:
    """Those that refer to others come first."""
    stated = [(table, handling(table).retention) for table in reversed(every_table())]
    return [(table, retention) for table, retention in stated if isinstance(retention, Expires)]


def delete_where(db: Handle, table: Table, *conditions: ColumnElement[bool]) -> int:
    """Only a store puts a wall around a system table, so this adds its tenant there too."""
    statement = db.delete(table).where(table.c.tenant_id == db.tenant_id, *conditions)
    return db.run(statement).rowcount


def delete_some(db: Handle, table: Table, most: int, *conditions: ColumnElement[bool]) -> int:
    key = table.primary_key.columns
    chosen = db.run(db.select(table, *key).where(*conditions).limit(most)).all()
    for row in chosen:
        db.remove(table, **row._asdict())
    return len(chosen)


def in_batches(values: Iterable[T]) -> Iterator[list[T]]:
    """A statement takes only so many parameters."""
    remaining = iter(values)
    while batch := list(islice(remaining, BATCH)):
        yield batch
