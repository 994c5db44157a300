"""Opening a database, sharing it, and doing without it."""

import asyncio
import socket
from contextlib import closing
from datetime import UTC, datetime, timedelta

import psycopg
import pytest
from sqlalchemy import make_url

from bulkhead.gateway.db.errors import AlreadyServed, StoreError, StoreUnavailable
from bulkhead.gateway.db.unscoped import sqlite
from bulkhead.gateway.db.unscoped.database import Database
from bulkhead.routing.envelopes import Address, Message
from bulkhead.routing.ids import Platform
from tests.databases import POSTGRES, postgres_only, sqlite_only

pytestmark = pytest.mark.new_database

HOUR = timedelta(hours=1)


def test_a_second_server_is_refused_until_the_first_has_gone(database, database_url, tmp_path):
    with closing(Database.open(tmp_path / "home", database_url)) as second:
        with database.serving():
            with pytest.raises(AlreadyServed, match="already using"), second.serving():
                pass
            with second.transaction() as tx:  # Other commands may run beside a server.
                assert tx.notices.take_turn("beside", HOUR)
        with second.serving(), pytest.raises(AlreadyServed), database.serving():
            pass


def test_outside_the_tests_sqlite_waits_for_the_disk_at_each_commit(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite, "_configure", sqlite._configure.__wrapped__)

    with closing(Database.open(tmp_path)) as db, db.backend.engine.connect() as connection:
        assert connection.exec_driver_sql("PRAGMA synchronous").scalar() == 2  # FULL


async def test_of_many_claims_on_one_message_one_wins(database):
    address = Address(platform=Platform.SLACK, space="T1", channel="C1")
    message = Message(address=address, id="1.1", author="U1", text="", sent_at=datetime.now(UTC))

    def claim(tx):
        return tx.claims.claim(message, address, accepted=True)

    assert sum(await asyncio.gather(*(database.write(claim) for _ in range(12)))) == 1


async def test_a_transaction_that_fails_leaves_nothing(database):
    def half_done(tx):
        assert tx.notices.take_turn("subject", HOUR)
        raise ValueError

    with pytest.raises(ValueError):
        await database.write(half_done)

    assert await database.write(lambda tx: tx.notices.take_turn("subject", HOUR))
    assert not await database.write(lambda tx: tx.notices.take_turn("subject", HOUR))


@sqlite_only
def test_a_full_disk_is_an_error_and_never_a_silent_drop(database):
    with pytest.raises(StoreUnavailable, match="full"), database.transaction() as tx:
        tx._connection.exec_driver_sql("PRAGMA max_page_count = 1")  # No more than it has.
        tx.notices.take_turn("long" * 100_000, HOUR)


@postgres_only
async def test_a_database_that_went_away_is_used_again_once_it_is_back(database, database_url):
    name = make_url(database_url).database
    await database.read(lambda tx: tx.ping())

    with psycopg.connect(POSTGRES, autocommit=True) as server:
        server.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS false")
        server.execute(
            "SELECT pg_terminate_backend(pid, 30000) FROM pg_stat_activity WHERE datname = %s",
            [name],
        )
        with pytest.raises(StoreUnavailable):
            await database.read(lambda tx: tx.ping())
        server.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS true")

    assert await database.write(lambda tx: tx.notices.take_turn("back", HOUR))


def test_an_unreachable_server_gives_one_line_without_the_password(tmp_path):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(StoreUnavailable) as failure:
            Database.open(tmp_path, f"postgresql://u:hunter2@127.0.0.1:{deaf.getsockname()[1]}/d")

    assert "\n" not in str(failure.value) and "hunter2" not in str(failure.value)


@pytest.mark.parametrize("url", ["not a url", "mysql://localhost/d", "sqlite:///bulkhead.db"])
def test_a_url_that_is_not_postgresqls_names_the_setting(tmp_path, url):
    with pytest.raises(StoreError, match="BULKHEAD_DATABASE_URL"):
        Database.open(tmp_path, url)


def test_a_file_that_is_no_database_is_refused_and_left_as_it_is(tmp_path):
    (tmp_path / "bulkhead.db").write_text("minutes of the meeting " * 100)

    with pytest.raises(StoreError, match="not a database"):
        Database.open(tmp_path)

    assert (tmp_path / "bulkhead.db").read_text().startswith("minutes")
