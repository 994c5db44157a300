"""Keeps one of Bolt's Socket Mode connections open.

Left to itself, its client retries a revoked token or a spent URL for ever, and closes a socket
that still owes acknowledgements. So each client makes one connection, and is then replaced.
"""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress

import structlog
from slack_bolt.adapter.socket_mode.aiohttp import AsyncSocketModeHandler
from slack_bolt.async_app import AsyncApp
from slack_sdk.socket_mode.aiohttp import SocketModeClient
from slack_sdk.socket_mode.request import SocketModeRequest
from tenacity import RetryCallState, TryAgain, retry, retry_if_exception_type

from bulkhead.adapters.background import BackgroundTasks
from bulkhead.adapters.errors import OutcomeUnknown, RateLimited
from bulkhead.adapters.retrying import growing, no_sooner_than_told, warn
from bulkhead.adapters.slack.wire import Json

log = structlog.get_logger()

HEARTBEAT = 10.0
"""Seconds of silence before a ping. With no answer in half as long again, the socket is dead."""

_HELLO_WITHIN = 10.0
_CLOSED_WITHIN = 1.0
_CHECK_EVERY = 0.2
_LINGER = 10.0
_STEADY_AFTER = 10.0
_LONGEST_PAUSE = 30.0


class _SingleUseClient(SocketModeClient):
    def __init__(self, bolt: AsyncApp, url: str) -> None:
        super().__init__(
            app_token="",
            logger=bolt.logger,
            web_client=bolt.client,
            proxy=bolt.client.proxy,
            ping_interval=HEARTBEAT,
        )
        self.wss_uri = url
        self.spent = asyncio.Event()

    async def connect_to_new_endpoint(self, force: bool = False) -> None:
        """Called when Slack asks for a new connection, or this one has gone quiet."""
        self.spent.set()


class _Connection(AsyncSocketModeHandler):
    client: _SingleUseClient

    def __init__(
        self, bolt: AsyncApp, url: str, tasks: BackgroundTasks, on_hello: Callable[[], None]
    ) -> None:
        # The inherited constructor would make a client of its own.
        self.app = bolt
        self.client = _SingleUseClient(bolt, url)
        self.client.message_listeners.append(self._note_hello)
        self.client.socket_mode_request_listeners.append(self.handle)  # type: ignore[arg-type]
        self._tasks = tasks
        self._on_hello = on_hello
        self._greeted = asyncio.Event()

    @property
    def is_open(self) -> bool:
        """aiohttp closes a socket whose heartbeat fails."""
        socket = self.client.current_session
        return self._greeted.is_set() and socket is not None and not socket.closed

    async def handle(self, client: SocketModeClient, req: SocketModeRequest) -> None:  # type: ignore[override]
        self._tasks.start(
            super().handle(client, req)
        )  # As a background task, it ends with the run.

    async def serve(self) -> None:
        """Returns when another is needed. Raises `TimeoutError` if Slack does not greet it."""
        async with asyncio.timeout(_HELLO_WITHIN):
            await self.connect_async()  # type: ignore[no-untyped-call]
            await self._greeted.wait()
        # The client tells nobody of a socket that was cut until its next ping is due.
        while self.is_open and not self.client.spent.is_set():
            with suppress(TimeoutError):
                async with asyncio.timeout(_CHECK_EVERY):
                    await self.client.spent.wait()
        log.info("slack_connection_ended", was_lost=not self.is_open)

    async def close(self) -> None:
        try:
            with suppress(TimeoutError):
                async with asyncio.timeout(_CLOSED_WITHIN):
                    await self.disconnect_async()  # type: ignore[no-untyped-call]
        finally:
            await self.close_async()  # type: ignore[no-untyped-call]

    async def _note_hello(self, _client: object, frame: Json, _raw: str | None) -> None:
        if frame.get("type") == "hello":
            self._on_hello()
            self._greeted.set()
            log.info("slack_connected", connections=frame.get("num_connections"))


def _pause(state: RetryCallState) -> float:
    """Slack may only have asked for a new connection, so the first comes at once."""
    return growing(_LONGEST_PAUSE)(state) if state.attempt_number > 1 else 0


class SocketMode:
    def __init__(self, bolt: AsyncApp) -> None:
        self._bolt = bolt
        self._connections: set[_Connection] = set()
        self._tasks = BackgroundTasks()

    @property
    def is_connected(self) -> bool:
        return any(connection.is_open for connection in self._connections)

    def reconnect(self) -> None:
        for connection in self._connections:
            connection.client.spent.set()

    async def run(
        self, prepare: Callable[[], Awaitable[str]], on_hello: Callable[[], None]
    ) -> None:
        """`prepare` gives each connection its URL, or raises `Misconfigured`."""
        try:
            while True:
                await self._serve_until_one_lasts(prepare, on_hello)
        finally:
            await asyncio.gather(self._tasks.close(), *map(self._close, self._connections))
            await self._tasks.close()  # Those that began while the sockets closed.

    @retry(
        retry=retry_if_exception_type((RateLimited, OutcomeUnknown, TimeoutError)),
        wait=no_sooner_than_told(_pause),
        before_sleep=warn("slack_not_reached"),
    )
    async def _serve_until_one_lasts(
        self, prepare: Callable[[], Awaitable[str]], on_hello: Callable[[], None]
    ) -> None:
        began = time.monotonic()
        await self._serve(await prepare(), on_hello)
        if time.monotonic() - began <= _STEADY_AFTER:
            raise TryAgain

    async def _serve(self, url: str, on_hello: Callable[[], None]) -> None:
        connection = _Connection(self._bolt, url, self._tasks, on_hello)
        self._connections.add(connection)
        try:
            await connection.serve()
        finally:
            # One that is still open stays a while, to acknowledge what it has brought.
            self._tasks.start(self._close(connection, _LINGER if connection.is_open else 0))

    async def _close(self, connection: _Connection, after: float = 0) -> None:
        await asyncio.sleep(after)
        await connection.close()
        self._connections.discard(connection)
