"""Finds, across all tenants, the rows of a job's table that are due. They hold no content."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Row, Table

from bulkhead.gateway.db.handle import now
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.routing.ids import Platform

JobTable = Table
JobRow = Row[Any]


def due_rows(tx: Transaction, table: JobTable, platform: Platform) -> Sequence[JobRow]:
    query = tx.select(table).where(
        table.c.due_at <= now(), table.c.address.startswith(f"{platform}/")
    )
    return tx.run(query.order_by(table.c.due_at)).all()


def take_row(tx: Transaction, table: JobTable, row: JobRow) -> bool:
    """False if it is gone, or due at another time."""
    key = {column.name: getattr(row, column.name) for column in table.primary_key}
    return tx.remove(table, **key, due_at=row.due_at)
