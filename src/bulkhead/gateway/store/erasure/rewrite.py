"""Rewrites SQLite's files, so that no byte of a deleted row is left in them."""

import sqlite3
import time
from contextlib import closing
from pathlib import Path

from bulkhead.gateway.store.errors import StoreUnavailable

PATIENCE_SECONDS = 30.0
_PAUSE_SECONDS = 0.1
_LOCK_MILLISECONDS = 200
"""A checkpoint keeps writers out while it waits for readers, so it waits little and often."""


def rewrite_files(path: Path) -> None:
    """Raises `StoreUnavailable` unless it has finished.

    `secure_delete` zeroes a row where it is now, but not the copies that moving it between pages
    left in their unused parts. Only building every page anew removes those.
    """
    try:
        with closing(sqlite3.connect(path, PATIENCE_SECONDS, isolation_level=None)) as link:
            link.execute("PRAGMA secure_delete=ON")
            link.execute("VACUUM")
            link.execute(f"PRAGMA busy_timeout={_LOCK_MILLISECONDS}")
            deadline = time.monotonic() + PATIENCE_SECONDS
            while link.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
                if time.monotonic() >= deadline:
                    raise StoreUnavailable("another program is still reading the database")
                time.sleep(_PAUSE_SECONDS)
    except sqlite3.OperationalError as error:
        raise StoreUnavailable(str(error)) from error
