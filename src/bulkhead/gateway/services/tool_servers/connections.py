"""Connections to tool servers, pooled by compartment and credential. Idle ones close."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

import structlog
from cachetools import LRUCache, TTLCache

from bulkhead.adapters.background import BackgroundTasks
from bulkhead.gateway.base import limits
from bulkhead.gateway.base.loading import load_module
from bulkhead.gateway.db.handle import CompartmentKey
from bulkhead.gateway.db.unscoped.database import Database
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.services.secrets.keyring import Keyring
from bulkhead.gateway.services.tool_servers.credentials import (
    RemoteTool,
    ServerCredentials,
    ToolReply,
    Unavailable,
)

if TYPE_CHECKING:
    from bulkhead.gateway.services.tool_servers.mcp_client import Session

T = TypeVar("T")
log = structlog.get_logger()

_PATIENCE_SECONDS = 15
"""For a connection, or a list of tools. A slower start goes on, and serves a later turn."""
_PROGRAM_START_SECONDS = 60
"""In place of that, for a program: `npx` and `uvx` download theirs at the first start."""
_HUNG_SECONDS = 120
"""An opening or a closing that takes this long is given up."""
_SECOND_CHANCE_SECONDS = 2
_CLOSING_SECONDS = 5
_LIST_IS_FRESH_SECONDS = 300
_FAILURE_IS_FRESH_SECONDS = 30
_LISTS_KEPT = 2_000


async def load_client_library() -> None:
    """In a thread, as it takes over a second. A gateway with no tool server never pays that."""
    await load_module("bulkhead.gateway.services.tool_servers.mcp_client")


class _Connection:
    def __init__(self) -> None:
        self.session: Session | None = None
        self.problem = "its connection was closed"
        self.settled = asyncio.Event()
        """Set once it has a session, or will never have one."""
        self.closing = asyncio.Event()
        self.users = 0
        self.idle_timer: asyncio.TimerHandle | None = None
        self.holder: asyncio.Task[None] | None = None

    def close(self) -> None:
        self.closing.set()
        if self.holder and not self.settled.is_set():
            self.holder.cancel()


class Connections:
    def __init__(self, db: Database, keyring: Keyring, idle_seconds: float) -> None:
        self._db = db
        self._keyring = keyring
        self._idle_seconds = idle_seconds
        self._open: dict[ServerCredentials, _Connection] = {}
        """The longest unused first."""
        self._tasks = BackgroundTasks()
        self._lists = LRUCache[ServerCredentials, list[RemoteTool]](_LISTS_KEPT)
        self._fresh: TTLCache[ServerCredentials, bool] = TTLCache(
            _LISTS_KEPT, _LIST_IS_FRESH_SECONDS
        )
        self._failed_lately: TTLCache[ServerCredentials, bool] = TTLCache(
            _LISTS_KEPT, _FAILURE_IS_FRESH_SECONDS
        )
        self._problems = LRUCache[ServerCredentials, str](_LISTS_KEPT)
        self._listing: dict[ServerCredentials, asyncio.Task[None]] = {}

    @property
    def count(self) -> int:
        return len(self._open)

    async def tools(self, credentials: ServerCredentials) -> list[RemoteTool]:
        """The last list that the server gave. Raises `Unavailable` if it has given none."""
        is_due = credentials not in self._fresh and credentials not in self._failed_lately
        if is_due and credentials not in self._listing:
            self._listing[credentials] = self._tasks.start(self._list_again(credentials))
        if credentials not in self._lists and credentials in self._listing:
            # A server that has hung before must not hold up every turn.
            patience = _SECOND_CHANCE_SECONDS if credentials in self._problems else None
            await asyncio.wait([self._listing[credentials]], timeout=patience)
        if credentials not in self._lists:
            raise Unavailable(self._problems.get(credentials, "its server gave no usable answer"))
        return self._lists[credentials]

    async def call(
        self, credentials: ServerCredentials, tool: str, arguments: Mapping[str, Any]
    ) -> ToolReply:
        """Raises `Unavailable` or `NoReply`."""
        return await self._using(credentials, lambda session: session.call(tool, arguments))

    def drop(self, compartment: CompartmentKey) -> None:
        """Call when a credential is withdrawn, so that no child process keeps it."""
        for credentials, connection in list(self._open.items()):
            if credentials.compartment == compartment:
                self._retire(credentials, connection)

    async def drop_withdrawn(self) -> None:
        """For credentials that another process withdraws, such as `serve` or a shell command."""
        if in_use := [credentials for credentials in self._open if credentials.stamps]:
            for credentials in await self._db.read(partial(_withdrawn, in_use)):
                if connection := self._open.get(credentials):
                    self._retire(credentials, connection)

    async def close(self) -> None:
        for listing in self._listing.values():
            listing.cancel()
        for connection in list(self._open.values()):
            connection.close()
        await self._tasks.close(_CLOSING_SECONDS)

    async def _list_again(self, credentials: ServerCredentials) -> None:
        try:
            self._lists[credentials] = await self._using(credentials, _list_tools)
            self._fresh[credentials] = True
        except Unavailable as problem:
            self._problems[credentials] = str(problem)
            self._failed_lately[credentials] = True
        finally:
            del self._listing[credentials]

    async def _using(
        self, credentials: ServerCredentials, work: Callable[["Session"], Awaitable[T]]
    ) -> T:
        await load_client_library()
        from bulkhead.gateway.services.tool_servers.mcp_client import Stale

        if credentials in self._open:
            with suppress(Stale):
                return await self._using_once(credentials, work)
        return await self._using_once(credentials, work)

    async def _using_once(
        self, credentials: ServerCredentials, work: Callable[["Session"], Awaitable[T]]
    ) -> T:
        connection = self._acquire(credentials)
        try:
            session = await _session_of(connection, credentials)
            try:
                return await work(session)
            except Exception:
                self._retire(credentials, connection)
                raise
        finally:
            self._release(credentials, connection)

    def _acquire(self, credentials: ServerCredentials) -> _Connection:
        connection = self._open.pop(credentials, None)
        if connection is None:
            self._make_room()
            connection = _Connection()
            connection.holder = self._tasks.start(self._hold(credentials, connection))
        self._open[credentials] = connection
        connection.users += 1
        if connection.idle_timer:
            connection.idle_timer.cancel()
        return connection

    def _release(self, credentials: ServerCredentials, connection: _Connection) -> None:
        connection.users -= 1
        if connection.users:
            return
        if self._open.get(credentials) is connection:
            loop = asyncio.get_running_loop()
            connection.idle_timer = loop.call_later(
                self._idle_seconds, self._retire, credentials, connection
            )
        else:
            connection.close()

    def _make_room(self) -> None:
        if len(self._open) < limits.TOOL_CONNECTIONS:
            return
        idle = next(
            (credentials for credentials, each in self._open.items() if not each.users), None
        )
        if idle is None:
            raise Unavailable("too many tool servers are in use just now")
        self._retire(idle, self._open[idle])

    def _retire(self, credentials: ServerCredentials, connection: _Connection) -> None:
        """It takes no new calls, and closes once those under way have ended."""
        if self._open.get(credentials) is connection:
            del self._open[credentials]
        if not connection.users:
            connection.close()

    async def _hold(self, credentials: ServerCredentials, connection: _Connection) -> None:
        """The client must be opened and closed by one task."""
        from bulkhead.gateway.services.tool_servers.mcp_client import connected, trouble

        try:
            async with (
                asyncio.timeout(_HUNG_SECONDS) as deadline,
                connected(credentials, self._db, self._keyring) as connection.session,
            ):
                deadline.reschedule(None)
                connection.settled.set()
                await connection.closing.wait()
                deadline.reschedule(asyncio.get_running_loop().time() + _HUNG_SECONDS)
        except Exception as error:
            connection.problem = trouble(error, credentials)
            log.warning("tool server failed", server=credentials.name, reason=connection.problem)
        finally:
            connection.session = None
            connection.settled.set()
            self._retire(credentials, connection)


def _withdrawn(in_use: list[ServerCredentials], tx: Transaction) -> list[ServerCredentials]:
    held = {
        compartment: {secret.stamp for secret in tx.compartment(compartment).secrets.all()}
        for compartment in {credentials.compartment for credentials in in_use}
    }
    return [
        credentials
        for credentials in in_use
        if not held[credentials.compartment].issuperset(credentials.stamps)
    ]


async def _session_of(connection: _Connection, credentials: ServerCredentials) -> "Session":
    patience = _PROGRAM_START_SECONDS if credentials.server.command else _PATIENCE_SECONDS
    try:
        await asyncio.wait_for(connection.settled.wait(), patience)
    except TimeoutError:
        raise Unavailable("its server is slow to connect") from None
    if connection.session is None:
        raise Unavailable(connection.problem)
    return connection.session


async def _list_tools(session: "Session") -> list[RemoteTool]:
    try:
        return await asyncio.wait_for(session.tools(), _PATIENCE_SECONDS)
    except TimeoutError:
        raise Unavailable("its server took too long") from None
