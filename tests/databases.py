"""A database for one test: SQLite, or a new one on the server in BULKHEAD_TEST_POSTGRES."""

import os
import secrets
from contextlib import contextmanager

import psycopg
import pytest
from sqlalchemy import make_url

from bulkhead.gateway.store.tables import metadata

POSTGRES = os.environ.get("BULKHEAD_TEST_POSTGRES")

postgres_only = pytest.mark.skipif(not POSTGRES, reason="BULKHEAD_TEST_POSTGRES is not set")
sqlite_only = pytest.mark.skipif(bool(POSTGRES), reason="this run is on PostgreSQL")


@contextmanager
def fresh_database_url():
    if not POSTGRES:
        yield None
        return
    name = f"bulkhead_test_{secrets.token_hex(6)}"
    with psycopg.connect(POSTGRES, autocommit=True) as server:
        server.execute(f"CREATE DATABASE {name}")
        try:
            yield make_url(POSTGRES).set(database=name).render_as_string(hide_password=False)
        finally:
            server.execute(f"DROP DATABASE {name} WITH (FORCE)")


def dump(db):
    """Every row of every table as one text, read from outside all the walls."""
    engine = db.backend._owner if POSTGRES else db.backend.engine
    with engine.connect() as connection:
        tables = metadata.tables.values()
        return "\n".join(str(row) for table in tables for row in connection.execute(table.select()))
