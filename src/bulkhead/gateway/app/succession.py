"""On PostgreSQL, one `serve` holds the platforms' connections, and any other waits to take over."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import structlog

from bulkhead.adapters.background import BackgroundTasks
from bulkhead.gateway.db.errors import StoreUnavailable
from bulkhead.gateway.db.unscoped.postgres import Postgres

log = structlog.get_logger()

_POLL_SECONDS = 0.25


class Succession:
    def __init__(self, backend: Postgres, takeover_seconds: float) -> None:
        from bulkhead.gateway.db.unscoped.server_lock import ServerLock  # SQLite is spared psycopg.

        self._lock = ServerLock(backend, takeover_seconds)
        self._database = "ok"

    async def take(self) -> bool:
        try:
            held = await self._lock.hold()
        except StoreUnavailable as error:
            if self._database == "ok":
                log.error("the server's lock cannot be asked for", reason=str(error))
            self._database = "unreachable"
            return False
        self._database = "ok"
        return held

    async def wait(self, stop: asyncio.Event) -> None:
        """Until it has the lock, or `stop` is set."""
        if self._database == "ok":
            log.info("waiting to take over from another `serve`")
        while not (stop.is_set() or await self.take()):  # noqa: ASYNC110 (the lock has no event)
            await asyncio.sleep(_POLL_SECONDS)

    async def state(self) -> dict[str, str]:
        return {"database": self._database, "serve": "waiting to take over"}

    @asynccontextmanager
    async def term(self, stop: asyncio.Event) -> AsyncIterator[asyncio.Event]:
        """Keeps the lock meanwhile. Its event is set with `stop`, or if another takes the lock."""
        ended, watchers = asyncio.Event(), BackgroundTasks()

        async def follow_stop() -> None:
            await stop.wait()
            ended.set()

        watchers.start(follow_stop())
        watchers.start(self._keep(ended))
        try:
            yield ended
        finally:
            await watchers.close()
            await self.release()

    async def release(self) -> None:
        await self._lock.release()

    async def _keep(self, lost: asyncio.Event) -> None:
        """While the database is away the connections stay, since Discord sends nothing twice."""
        while not lost.is_set():
            await asyncio.sleep(_POLL_SECONDS)
            with suppress(StoreUnavailable):
                if not await self._lock.hold():
                    log.warning("another `serve` has taken over")
                    lost.set()
