"""Long reads that see the database as it was at one moment, beside a running server."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from sqlalchemy import Row, Select

from bulkhead.gateway.db.handle import Handle
from bulkhead.gateway.db.unscoped.database import Database
from bulkhead.gateway.db.unscoped.transaction import Transaction

_ROWS_AT_ONCE = 200


@contextmanager
def snapshot(db: Database) -> Iterator[Transaction]:
    with db.transaction(read_only=True) as tx:
        connection = tx.connection
        if connection.dialect.name == "postgresql":  # SQLite's transactions are all like this.
            connection.exec_driver_sql("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
        yield tx


def streamed(handle: Handle, query: Select[Any]) -> Iterator[Row[Any]]:
    """Row security is applied at each fetch, so no other handle may run until this has ended."""
    at_once = 1 if "content" in query.selected_columns else _ROWS_AT_ONCE
    with handle.run(query.execution_options(yield_per=at_once)) as rows:
        yield from rows
