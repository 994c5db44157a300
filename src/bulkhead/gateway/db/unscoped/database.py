"""Opens SQLite or PostgreSQL, and runs transactions off the event loop."""

import asyncio
import contextvars
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Self, TypeVar

from sqlalchemy import make_url
from sqlalchemy.exc import ArgumentError, DBAPIError, InterfaceError, OperationalError

from bulkhead.gateway.db.errors import StoreError, plain_errors
from bulkhead.gateway.db.handle import ACTING_AS
from bulkhead.gateway.db.unscoped.leases import check_lease
from bulkhead.gateway.db.unscoped.postgres import Postgres
from bulkhead.gateway.db.unscoped.rewrite import rewrite_files
from bulkhead.gateway.db.unscoped.sqlite import Sqlite
from bulkhead.gateway.db.unscoped.transaction import Transaction

T = TypeVar("T")

QUICK_REWRITE_BYTES = 10_000_000


class Database:
    def __init__(self, backend: Sqlite | Postgres) -> None:
        self.backend = backend
        self.home: Path | None = None
        """Where the record of erasures is copied to."""
        self._writers = ThreadPoolExecutor(backend.writers, "store-write")
        self._readers = ThreadPoolExecutor(backend.readers, "store-read")

    @classmethod
    def open(cls, home: Path, url: str | None = None) -> Self:
        """Connect, and bring the schema up to date. Raises `StoreError`."""
        backend = _backend(home, url)
        with plain_errors(DBAPIError):
            backend.prepare()
        database = cls(backend)
        database.home = home
        return database

    @contextmanager
    def transaction(
        self, *, read_only: bool = False, as_owner: bool = False
    ) -> Iterator[Transaction]:
        """Blocks, so on the event loop use `write` or `read`. Only a restore is the owner."""
        engine = self.backend.owner if as_owner else self.backend.engine
        with plain_errors(OperationalError, InterfaceError), engine.begin() as connection:
            connection.info.pop(ACTING_AS, None)
            self.backend.begin(connection, read_only=read_only)
            if not read_only:
                check_lease(connection)
            yield Transaction(connection)

    async def write(self, work: Callable[[Transaction], T]) -> T:
        """Run `work` in one transaction. If the caller is cancelled, it may still commit."""
        return await self._hop(self._writers, work, read_only=False)

    async def read(self, work: Callable[[Transaction], T]) -> T:
        return await self._hop(self._readers, work, read_only=True)

    async def scrub(self) -> None:
        """Call after deleting what somebody wrote, so that it does not linger in a log file."""
        await asyncio.get_running_loop().run_in_executor(self._writers, self.backend.scrub)

    async def rewrite(self) -> None:
        """As `scrub`, but certain, and slow on a large SQLite file. Raises `StoreUnavailable`."""
        if isinstance(self.backend, Sqlite):
            await asyncio.to_thread(rewrite_files, self.backend.path)

    def is_slow_to_rewrite(self) -> bool:
        backend = self.backend
        return isinstance(backend, Sqlite) and backend.path.stat().st_size > QUICK_REWRITE_BYTES

    @contextmanager
    def serving(self) -> Iterator[None]:
        """Keep every server off this database meanwhile. Raises `AlreadyServed`."""
        with self.backend.server_lock():
            yield

    def close(self) -> None:
        self._writers.shutdown()
        self._readers.shutdown()
        self.backend.engine.dispose()

    async def _hop(
        self, pool: ThreadPoolExecutor, work: Callable[[Transaction], T], *, read_only: bool
    ) -> T:
        def transact() -> T:
            with self.transaction(read_only=read_only) as tx:
                return work(tx)

        context = contextvars.copy_context()  # So that what is logged in there has the trace id.
        return await asyncio.get_running_loop().run_in_executor(pool, context.run, transact)


def _backend(home: Path, url: str | None) -> Sqlite | Postgres:
    if not url:
        return Sqlite(home / "bulkhead.db")
    try:
        parsed = make_url(url)
    except (ArgumentError, ValueError):
        raise StoreError("BULKHEAD_DATABASE_URL is not a URL: write postgresql://…") from None
    if parsed.get_backend_name() not in ("postgresql", "postgres"):
        raise StoreError("BULKHEAD_DATABASE_URL must start postgresql://. For SQLite, unset it.")
    return Postgres(parsed.set(drivername="postgresql+psycopg"))
