"""On PostgreSQL, the lock of the one `serve` that holds the platforms' connections."""

from contextlib import suppress
from typing import Any

import psycopg

from bulkhead.gateway.db.errors import StoreUnavailable
from bulkhead.gateway.db.unscoped.postgres import SERVER_LOCK, Postgres


class ServerLock:
    def __init__(self, backend: Postgres, takeover_seconds: float) -> None:
        self._settings = backend.connection_settings()
        self._takeover_seconds = takeover_seconds
        self._connection: psycopg.AsyncConnection[Any] | None = None
        self._held = False

    async def hold(self) -> bool:
        """Take or keep it, so call often. False if another has it. Raises `StoreUnavailable`."""
        if self._connection:
            with suppress(psycopg.Error):
                return await self._ask(self._connection)
            await self.release()
        try:
            self._connection = await psycopg.AsyncConnection.connect(
                autocommit=True, **self._settings
            )
            # The database hangs up on a holder that is frozen or cut off, and so frees the lock.
            await self._connection.execute(
                f"SET idle_session_timeout = '{self._takeover_seconds}s'"
            )
            return await self._ask(self._connection)
        except psycopg.Error as error:
            await self.release()
            raise StoreUnavailable(str(error).partition("\n")[0]) from error

    async def release(self) -> None:
        connection, self._connection, self._held = self._connection, None, False
        if connection:
            await connection.close()

    async def _ask(self, connection: psycopg.AsyncConnection[Any]) -> bool:
        query = "SELECT true" if self._held else f"SELECT pg_try_advisory_lock({SERVER_LOCK})"
        self._held = await (await connection.execute(query)).fetchone() == (True,)
        return self._held
