"""Long work leaves the write lock to others, and loses nothing by it."""

import random
import sqlite3
import threading
from contextlib import closing

import pytest

from bulkhead.gateway.db.unscoped.rewrite import rewrite_files
from bulkhead.gateway.db.unscoped.staging import change_set_up
from tests.databases import dump, sqlite_only
from tests.gateway.memory.team import SPACE, Team

pytestmark = sqlite_only


def create(tx, name):
    tenant = tx.tenants.named("example").id
    tx.tenants.begin_edit(tenant)
    return tx.tenant(tenant).compartments.create(name, SPACE, None)


def test_a_change_of_set_up_is_worked_out_while_others_write(database):
    team, tries = Team.open(database, "acme"), []

    def work(tx):
        made = create(tx, "globex")
        tries.append(made)
        team.remember("written meanwhile")  # It would wait in vain for a lock that was held.
        assert "globex" not in dump(database)
        return tx.tenant(team.scope.tenant).compartments.get(made.id)

    assert [change_set_up(database, "example", work, keep=True)] == tries
    assert "globex" in dump(database) and "written meanwhile" in dump(database)


def test_it_is_worked_out_again_if_an_admin_changed_something_meanwhile(database):
    team, seen = Team.open(database, "acme"), []

    def work(tx):
        seen.append(len(tx.tenant(team.scope.tenant).profiles.all()))
        if len(seen) == 1:
            with database.transaction() as other:
                profiles = other.tenant(team.scope.tenant).profiles
                profiles.save(profiles.draft("sales"), by="operator")
        create(tx, f"try{len(seen)}")

    change_set_up(database, "example", work, keep=True)

    assert seen == [seen[0], seen[0] + 1]
    assert "try2" in dump(database) and "try1" not in dump(database)


def test_a_change_that_fails_leaves_nothing(database):
    Team.open(database, "acme")
    before = dump(database)

    with pytest.raises(ZeroDivisionError):
        change_set_up(database, "example", lambda tx: (create(tx, "globex"), 1 / 0), keep=True)

    assert dump(database) == before


def test_cleaning_the_file_beside_a_writer_changes_no_row_and_leaves_no_copy(tmp_path):
    path, dice, rows = tmp_path / "test.db", random.Random(1), {}

    def write(connection, word):
        key, text = f"{dice.random():.12f}", word * dice.choice([1, 9, 40, 70, 1500])
        connection.execute("INSERT INTO notes VALUES (?, ?)", (key, text))
        if word == "wombat":
            rows[key] = text

    with closing(
        sqlite3.connect(path, timeout=30, isolation_level=None, check_same_thread=False)
    ) as connection:
        connection.executescript("""
            PRAGMA page_size=512; PRAGMA journal_mode=WAL; PRAGMA secure_delete=ON;
            CREATE TABLE notes (key TEXT PRIMARY KEY, text TEXT) WITHOUT ROWID""")
        connection.execute("BEGIN")
        for word in dice.choices(["quokka", "wombat"], k=6000):
            write(connection, word)
        connection.executescript("DELETE FROM notes WHERE text LIKE 'quokka%'")
        cleaning = threading.Thread(target=rewrite_files, args=[path])
        cleaning.start()
        while cleaning.is_alive():
            write(connection, "wombat")
            cleaning.join(0.01)

        assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        assert dict(connection.execute("SELECT * FROM notes")) == rows
        assert not [file for file in tmp_path.iterdir() if b"quokka" in file.read_bytes()]
