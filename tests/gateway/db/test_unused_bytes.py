"""The program that ends an erasure on SQLite, on files of its own."""

import sqlite3
import struct
from contextlib import closing
from types import SimpleNamespace

import pytest

from bulkhead.gateway.db.unscoped import unused_bytes

KEPT = "SELECT * FROM notes ORDER BY id"
TABLE_LEAF = 13


@pytest.fixture
def path(tmp_path):
    return tmp_path / "notes.db"


def connected(path):
    return closing(sqlite3.connect(path, isolation_level=None))


def leave_copies(db, auto_vacuum="NONE"):
    """Deletes each `quokka`, and leaves its bytes between rows that stay."""
    db.executescript(f"""
        PRAGMA auto_vacuum={auto_vacuum};
        PRAGMA synchronous=OFF;
        PRAGMA journal_mode=WAL;
        PRAGMA secure_delete=OFF;
        CREATE TABLE notes (id INTEGER PRIMARY KEY, text TEXT);
        WITH RECURSIVE n(id) AS (SELECT 1 UNION ALL SELECT id + 1 FROM n WHERE id < 400)
        INSERT INTO notes
        SELECT id, printf('%60s', CASE id % 4 WHEN 0 THEN 'quokka' ELSE 'wombat' END) FROM n;
        DELETE FROM notes WHERE text LIKE '%quokka';
    """)
    db.execute("INSERT INTO notes (text) VALUES (?)", ["longer than a page " * 600])


def in_files(path):
    return b"".join(each.read_bytes() for each in path.parent.glob(f"{path.name}*"))


@pytest.mark.parametrize("auto_vacuum", ["NONE", "FULL"])
def test_deleted_text_leaves_the_file_and_every_row_stays(path, monkeypatch, auto_vacuum):
    monkeypatch.setattr(unused_bytes, "_PAGES_AT_ONCE", 4)
    with connected(path) as db:
        leave_copies(db, auto_vacuum)
        rows = db.execute(KEPT).fetchall()
    assert b"quokka" in in_files(path)

    unused_bytes.main(str(path), patience=0)

    assert b"quokka" not in in_files(path)
    with connected(path) as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        assert db.execute(KEPT).fetchall() == rows


def test_an_open_connection_does_not_write_its_cached_copies_back(path):
    with connected(path) as gateway:
        leave_copies(gateway)

        unused_bytes.main(str(path), patience=0)
        gateway.execute("UPDATE notes SET text = upper(text)")

        assert b"WOMBAT" in in_files(path) and b"quokka" not in in_files(path)


@pytest.mark.parametrize("is_behind", [True, False], ids=["behind", "up to date"])
def test_it_waits_for_a_reader_and_fails_if_that_outlasts_its_patience(
    path, monkeypatch, is_behind
):
    monkeypatch.setattr(unused_bytes, "_LOCK_MILLISECONDS", 0)
    with connected(path) as writer, connected(path) as reader:
        leave_copies(writer)
        reader.execute("BEGIN")
        rows = reader.execute(KEPT).fetchall()
        if is_behind:
            writer.execute("DELETE FROM notes WHERE id = 1")

        with pytest.raises(sqlite3.OperationalError, match="still reading"):
            unused_bytes.main(str(path), patience=0)
        assert reader.execute(KEPT).fetchall() == rows

        # The reader ends during the first pause.
        clock = SimpleNamespace(monotonic=lambda: 0, sleep=lambda seconds: reader.rollback())
        monkeypatch.setattr(unused_bytes, "time", clock)
        unused_bytes.main(str(path), patience=1)

        assert b"quokka" not in in_files(path)


def page(free_blocks, content=100):
    """A leaf of 512 bytes with two cells. Each free block gives the next one, and its size."""
    made = bytearray(512)
    struct.pack_into(">BHHH", made, 0, TABLE_LEAF, min(free_blocks, default=0), 2, content)
    for offset, header in free_blocks.items():
        struct.pack_into(">HH", made, offset, *header)
    return bytes(made)


def test_the_pointers_and_the_headers_of_free_blocks_are_in_use():
    ranges = unused_bytes.unused_ranges(page({200: (300, 20), 300: (0, 212)}))

    assert list(ranges) == [(12, 100), (204, 220), (304, 512)]


@pytest.mark.parametrize(
    "damaged",
    [
        page({200: (200, 20)}),
        page({200: (210, 20), 210: (0, 20)}),
        page({200: (600, 20)}),
        page({500: (0, 20)}),
        page({}, content=600),
    ],
    ids=["circle", "overlap", "next outside", "too long", "cells outside"],
)
def test_no_part_of_a_damaged_page_is_taken_for_unused(damaged):
    with pytest.raises(sqlite3.DatabaseError, match="damaged"):
        next(unused_bytes.unused_ranges(damaged))
