"""Finds rows by the tables' declarations, so that a new table is erased with no change here."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TypeVar

from sqlalchemy import ColumnElement, Table

from bulkhead.gateway.db.handle import Handle
from bulkhead.gateway.db.tables import Wall, metadata
from bulkhead.gateway.services.spend.tables import caps, reservations, spend_totals

T = TypeVar("T")

BATCH = 50
"""Rows a statement, or a transaction. More would keep SQLite's other writers waiting."""
FILES_IN_A_BATCH = 1
BY_SUBJECT = (caps, spend_totals, reservations)
"""These name a compartment or a person inside a text, where no declaration shows it."""


def tables_with(column: str, *walls: Wall) -> list[Table]:
    """Those that refer to others come first. With no `walls`, those behind any."""
    return [
        table
        for table in reversed(metadata.sorted_tables)
        if column in table.c and table.info["wall"] in (walls or Wall)
        if not table.info.get("append_only")
    ]


def delete_where(db: Handle, table: Table, *conditions: ColumnElement[bool]) -> int:
    """A handle puts no wall around a system table, so this adds its tenant there too."""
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
