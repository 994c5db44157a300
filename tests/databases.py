"""A database for one test: SQLite, or a new one on the server in BULKHEAD_TEST_POSTGRES."""

import os
import secrets
from contextlib import contextmanager

import psycopg
import pytest
from sqlalchemy import make_url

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
