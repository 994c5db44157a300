"""A program that zeroes the unused bytes of a SQLite file, a few pages under each write lock.

`secure_delete` zeroes a row where it is now, but not the copies that moving it between pages left
in their unused parts. `VACUUM` removes those, and keeps every writer waiting until it has ended.
No byte that SQLite reads is changed here, so neither a reader nor a crash can tell the difference.
The layout of a page is at https://www.sqlite.org/fileformat2.html#b_tree_pages.

It is a process of its own, because closing a file drops all of a process's locks on that file.
"""

import os
import sqlite3
import struct
import sys
import time
from collections.abc import Iterator
from contextlib import closing
from itertools import count
from pathlib import Path

_PAGES_AT_ONCE = 2_000
_PAUSE_SECONDS = 0.05
_LOCK_MILLISECONDS = 200
"""A checkpoint keeps writers out while it waits for readers, so it waits little and often."""
_HEADER_BYTES = {2: 12, 5: 12, 10: 8, 13: 8}
"""By the first byte of a b-tree page."""
_MOST_PAGES = 2 << 24
"""Other pages begin with a page's number. From here on, its first byte could be one of those."""
_STILL_READ = "another program is still reading the database"


def unused_ranges(page: bytes) -> Iterator[tuple[int, int]]:
    """The gap before a b-tree page's cells, and the free blocks among them."""
    if page[0] not in _HEADER_BYTES:
        return
    free_block, cells, content = struct.unpack_from(">HHH", page, 1)
    end = content or 65_536
    ranges = [(_HEADER_BYTES[page[0]] + 2 * cells, end)]
    while end <= free_block <= len(page) - 4:
        following, size = struct.unpack_from(">HH", page, free_block)
        end = free_block + max(size, 4)
        ranges.append((free_block + 4, end))
        free_block = following
    if free_block or end > len(page):
        raise sqlite3.DatabaseError("a page of the database is damaged")
    yield from ranges


class _Cleaner:
    def __init__(
        self, file: int, writer: sqlite3.Connection, other: sqlite3.Connection, patience: float
    ) -> None:
        self._file, self._writer, self._other, self._patience = file, writer, other, patience

    def run(self) -> None:
        if self._pragma("auto_vacuum") or self._pragma("page_count") >= _MOST_PAGES // 2:
            self._writer.execute("VACUUM")  # Its pages cannot be told apart by their first byte.
        else:
            self._zero_all()
        self._empty_the_log()

    def _zero_all(self) -> None:
        size, pages = self._pragma("page_size"), self._pragma("page_count")
        # The first page holds the schema alone. Pages that are added meanwhile begin clean.
        for first in range(1, pages, _PAGES_AT_ONCE):
            self._lock_with_all_in_the_file()
            began = time.monotonic()
            for number in range(first, min(first + _PAGES_AT_ONCE, pages)):
                self._zero(number * size, size)
            # Any commit makes other connections forget their cached, unclean copies of the pages.
            self._writer.execute(f"PRAGMA user_version={self._pragma('user_version')}")
            self._writer.execute("COMMIT")
            held = time.monotonic() - began
            os.fsync(self._file)
            time.sleep(held)

    def _zero(self, offset: int, size: int) -> None:
        page = os.pread(self._file, size, offset)
        for start, end in unused_ranges(page) if page else ():
            if start < end and page.count(0, start, end) < end - start:
                os.pwrite(self._file, bytes(end - start), offset + start)

    def _lock_with_all_in_the_file(self) -> None:
        """With no writer, and nothing left for a checkpoint to copy, the file holds still."""
        for _ in self._tries():
            self._checkpoint("PASSIVE")
            self._writer.execute("BEGIN IMMEDIATE")
            if self._checkpoint("PASSIVE"):
                return
            self._writer.execute("ROLLBACK")

    def _empty_the_log(self) -> None:
        for _ in self._tries():
            if self._checkpoint("TRUNCATE"):
                return

    def _checkpoint(self, mode: str) -> bool:
        busy, logged, copied = self._other.execute(f"PRAGMA wal_checkpoint({mode})").fetchone()
        return bool(not busy and logged == copied)

    def _tries(self) -> Iterator[int]:
        deadline = time.monotonic() + self._patience
        for attempt in count():
            yield attempt
            if time.monotonic() >= deadline:
                raise sqlite3.OperationalError(_STILL_READ)
            time.sleep(_PAUSE_SECONDS * min(attempt + 1, 10))

    def _pragma(self, name: str) -> int:
        return int(self._writer.execute(f"PRAGMA {name}").fetchone()[0])


def main(path: str, patience: float) -> None:
    # Opened first and closed last, for the sake of the connections' locks.
    with (
        Path(path).open("r+b", buffering=0) as file,
        closing(sqlite3.connect(path, timeout=patience, isolation_level=None)) as writer,
        closing(
            sqlite3.connect(path, timeout=_LOCK_MILLISECONDS / 1000, isolation_level=None)
        ) as other,
    ):
        writer.execute("PRAGMA secure_delete=ON")
        _Cleaner(file.fileno(), writer, other, patience).run()


if __name__ == "__main__":
    try:
        main(sys.argv[1], float(sys.argv[2]))
    except (sqlite3.Error, OSError) as error:
        sys.exit(str(error))
