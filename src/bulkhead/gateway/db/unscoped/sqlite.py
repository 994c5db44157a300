"""What is particular to SQLite."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout
from sqlalchemy import URL, Connection, QueuePool, create_engine, event

from bulkhead.gateway.db.errors import AlreadyServed, StoreError
from bulkhead.gateway.db.unscoped.migrate import migrate

_BUSY_SECONDS = 10
_SCRUB_SECONDS = 0.5


class Sqlite:
    writers = 1
    readers = 2

    def __init__(self, path: Path) -> None:
        self.path = path
        self.engine = create_engine(
            URL.create("sqlite", database=str(path)),
            # The driver's own BEGIN comes too late to take the write lock, so we send ours.
            connect_args={"isolation_level": None, "timeout": _BUSY_SECONDS},
            hide_parameters=True,
            poolclass=QueuePool,  # Also for a database in memory, whose own pool has no order.
            # A connection forgets the pages that it has read whenever another one writes.
            pool_use_lifo=True,
        )
        event.listen(self.engine, "connect", _configure)
        self.owner = self.engine

    def __str__(self) -> str:
        return f"SQLite at {self.path}"

    def prepare(self) -> None:
        try:
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise StoreError(f"BULKHEAD_HOME cannot be made: {error}") from None
        with self.engine.begin() as connection:
            self.begin(connection, read_only=False)
            migrate(connection)

    def begin(self, connection: Connection, *, read_only: bool) -> None:
        connection.exec_driver_sql("BEGIN" if read_only else "BEGIN IMMEDIATE")

    def scrub(self) -> None:
        """Deleted rows are overwritten in the file, but the write-ahead log has older pages."""
        # Writers wait while this waits for readers, and a backup can read for minutes.
        with (
            suppress(sqlite3.OperationalError),
            closing(self._impatient_connection()) as connection,
        ):
            connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def _impatient_connection(self) -> sqlite3.Connection:
        return sqlite3.connect(self.path, timeout=_SCRUB_SECONDS, isolation_level=None)

    @contextmanager
    def server_lock(self) -> Iterator[None]:
        lock = FileLock(self.path.with_suffix(".lock"), blocking=False)
        try:
            lock.acquire()
        except Timeout:
            raise AlreadyServed(f"another `bulkhead serve` is already using {self.path}") from None
        try:
            yield
        finally:
            lock.release()

    def weaknesses(self) -> list[str]:
        return []


def _configure(connection: sqlite3.Connection, _record: object) -> None:
    for pragma in ("journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON", "secure_delete=ON"):
        connection.execute(f"PRAGMA {pragma}")
