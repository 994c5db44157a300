"""A database in memory, for `verify` to work in."""

import asyncio
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from sqlalchemy import Connection, Table

from bulkhead.gateway.db.tables import metadata
from bulkhead.gateway.db.unscoped.database import Database
from bulkhead.gateway.db.unscoped.sqlite import Sqlite
from bulkhead.gateway.db.unscoped.transaction import Transaction

T = TypeVar("T")


class Scratch(Database):
    """For one thread. A transaction runs in line, since there is no disk to wait for."""

    def __init__(self, tables: Sequence[Table]) -> None:
        super().__init__(Sqlite(Path(":memory:")))
        self._connection = self.backend.engine.connect()
        with self._begun():
            metadata.create_all(self._connection, tables)

    @contextmanager
    def transaction(
        self, *, read_only: bool = False, as_owner: bool = False
    ) -> Iterator[Transaction]:
        with self._begun():
            yield Transaction(self._connection)

    def close(self) -> None:
        self._connection.close()
        super().close()

    @contextmanager
    def _begun(self) -> Iterator[Connection]:
        with self._connection.begin():
            self.backend.begin(self._connection, read_only=False)
            yield self._connection

    async def _hop(
        self, pool: ThreadPoolExecutor, work: Callable[[Transaction], T], *, read_only: bool
    ) -> T:
        await asyncio.sleep(0)
        with self.transaction() as tx:
            return work(tx)
