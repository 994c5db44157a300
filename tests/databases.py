"""A database for one test: SQLite, or a new one on the server in BULKHEAD_TEST_POSTGRES."""

import os
import secrets
import shutil
import time
from contextlib import contextmanager

import psycopg
import pytest
from sqlalchemy import make_url

from bulkhead.gateway.db.search_index.passages import unpacked
from bulkhead.gateway.db.unscoped.database import Database
from bulkhead.gateway.operations.tables import every_table

POSTGRES = os.environ.get("BULKHEAD_TEST_POSTGRES")
WORKERS = int(os.environ.get("BULKHEAD_TEST_WORKERS", 0))
"""With PostgreSQL, how many workers take the turns of the end-to-end tests."""

on_postgres_too = pytest.mark.postgres
postgres_only = pytest.mark.postgres(only=True)
sqlite_only = pytest.mark.skipif(bool(POSTGRES), reason="this run is on PostgreSQL")
one_process = pytest.mark.skipif(bool(WORKERS), reason="it counts what each process has of its own")


@contextmanager
def fresh_database_url(template="template1", server=POSTGRES):
    if not server:
        yield None
        return
    name = f"bulkhead_test_{secrets.token_hex(6)}"
    with psycopg.connect(server, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name} TEMPLATE {template}")
        try:
            yield make_url(server).set(database=name).render_as_string(hide_password=False)
        finally:
            connection.execute(f"DROP DATABASE {name} WITH (FORCE)")


class Template:
    """A migrated, empty database. Copying it costs far less than migrating another."""

    def __init__(self, home, url):
        self._home, self._url = home, url
        Database.open(home, url).close()

    def copy_on_server(self):
        return fresh_database_url(self._url and make_url(self._url).database)

    def open_copy(self, home, url):
        """`url` is from `copy_on_server`."""
        if not url:
            shutil.copytree(self._home, home, dirs_exist_ok=True)
        return Database.open(home, url)


def empty(db):
    """On PostgreSQL, with the jobs and the counters. `TRUNCATE` would take ten times as long."""
    statements = """
        SELECT CASE relkind WHEN 'S' THEN format('SELECT setval(%s, 1, false)', oid)
                            ELSE format('DELETE FROM %s', oid::regclass) END
        FROM pg_class
        WHERE relkind IN ('r', 'S') AND relname != 'alembic_version'
          AND relnamespace::regnamespace::text IN ('public', 'bulkhead_jobs')
    """
    with psycopg.connect(**db.backend.connection_settings()) as connection:
        connection.execute(
            "SET LOCAL session_replication_role = replica"
        )  # No foreign key objects.
        connection.execute(";".join(statement for (statement,) in connection.execute(statements)))


def dump(db):
    """Every row of every table as one text, read from outside all the walls."""
    engine = db.backend._owner if POSTGRES else db.backend.engine
    with engine.connect() as connection:
        tables = every_table()
        rows = [row for table in tables for row in connection.execute(table.select())]
    passages = [unpacked(row.packed_text) for row in rows if row._mapping.get("packed_text")]
    return "\n".join([*map(str, rows), *passages])


def until_one_waits_for_a_lock(db):
    """On PostgreSQL. It blocks, so that it can be called inside a transaction."""
    waiting = (
        "SELECT count(*) FROM pg_stat_activity "
        "WHERE datname = current_database() AND wait_event_type = 'Lock'"
    )
    deadline = time.monotonic() + 30
    while time.monotonic() < deadline:
        with db.backend._owner.connect() as connection:
            if connection.exec_driver_sql(waiting).scalar():
                return
    raise TimeoutError("no transaction came to wait for a lock")
