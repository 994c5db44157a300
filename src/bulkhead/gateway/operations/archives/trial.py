"""An empty database to try an archive in, so that a damaged one never reaches the real one."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager

from sqlalchemy import create_engine
from sqlalchemy.exc import OperationalError

from bulkhead.gateway.db.errors import plain_errors
from bulkhead.gateway.db.tables import metadata
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.operations.tables import every_table


@contextmanager
def trial_database() -> Iterator[Transaction]:
    # With no name, SQLite keeps what outgrows its cache in a file that it has already unlinked.
    with closing(sqlite3.connect("")) as driver, plain_errors(OperationalError):
        driver.execute("PRAGMA foreign_keys=ON")
        engine = create_engine("sqlite://", creator=lambda: driver, hide_parameters=True)
        with engine.connect() as connection:
            metadata.create_all(connection, every_table())
            yield Transaction(connection)
