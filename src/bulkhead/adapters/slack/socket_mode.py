"""Keeps a Socket Mode connection alive.

The SDK's own client retries a revoked token for ever, at a fixed pace, and closes a socket that
still owes acknowledgements. So the socket is aiohttp's, and the supervision is here.
"""

import asyncio
import random
import time
from collections.abc import Awaitable, Callable

import aiohttp
import structlog

from bulkhead.adapters.errors import OutcomeUnknown, RateLimited
from bulkhead.adapters.slack.chores import Chores, describe
from bulkhead.adapters.slack.wire import Handler, Json

log = structlog.get_logger()

HEARTBEAT = 10.0
"""Seconds of silence before a ping. With no answer in half as long again, the socket is dead."""

_HELLO_WITHIN = 10.0
_LINGER = 10.0
_STEADY_AFTER = 10.0
_FIRST_PAUSE = 0.25
_LONGEST_PAUSE = 30.0
_CLOSING = aiohttp.ClientWSTimeout(ws_close=1.0)

Socket = aiohttp.ClientWebSocketResponse


class SocketMode:
    def __init__(self, proxy: str | None) -> None:
        self._proxy = proxy
        self._greeted: set[Socket] = set()
        self._replace = asyncio.Event()
        self._chores = Chores()

    @property
    def is_connected(self) -> bool:
        """aiohttp closes a socket whose heartbeat fails."""
        return any(not socket.closed for socket in self._greeted)

    def reconnect(self) -> None:
        self._replace.set()

    async def run(
        self,
        session: aiohttp.ClientSession,
        prepare: Callable[[], Awaitable[str]],
        handle: Handler,
        on_hello: Callable[[], None],
    ) -> None:
        """`prepare` gives each connection its URL, or raises `Misconfigured`."""
        pause = 0.0
        try:
            while True:
                began, told_to_wait = time.monotonic(), 0.0
                try:
                    await self._connect(session, await prepare(), handle, on_hello)
                    if time.monotonic() - began > _STEADY_AFTER:
                        pause = 0.0
                except RateLimited as limit:
                    told_to_wait = limit.seconds
                except (OutcomeUnknown, aiohttp.ClientError, OSError) as error:
                    log.warning("slack_not_reached", error=describe(error))
                await asyncio.sleep(max(told_to_wait, random.uniform(pause / 2, pause)))
                pause = min(max(pause * 2, _FIRST_PAUSE), _LONGEST_PAUSE)
        finally:
            await self._chores.stop()

    async def _connect(
        self,
        session: aiohttp.ClientSession,
        url: str,
        handle: Handler,
        on_hello: Callable[[], None],
    ) -> None:
        """Returns when a new connection is needed. The old one lingers to finish its work."""
        socket = await session.ws_connect(
            url, heartbeat=HEARTBEAT, timeout=_CLOSING, proxy=self._proxy
        )
        self._replace = replace = asyncio.Event()
        reader = self._chores.start(self._read(socket, handle, on_hello, replace))
        await replace.wait()
        self._chores.start(_cancel_if_still_running(reader, _LINGER))

    async def _read(
        self, socket: Socket, handle: Handler, on_hello: Callable[[], None], replace: asyncio.Event
    ) -> None:
        try:
            async with asyncio.timeout(_HELLO_WITHIN) as hello_deadline:
                async for received in socket:
                    if received.type is not aiohttp.WSMsgType.TEXT:
                        continue
                    frame = received.json()
                    if "envelope_id" in frame:
                        self._chores.start(_deliver(socket, frame, handle))
                    elif frame.get("type") == "hello":
                        hello_deadline.reschedule(None)
                        on_hello()
                        self._greeted.add(socket)
                        log.info("slack_connected", connections=frame.get("num_connections"))
                    elif frame.get("type") == "disconnect":
                        log.info("slack_asked_to_reconnect", reason=frame.get("reason"))
                        replace.set()
            if not replace.is_set():
                log.warning("slack_connection_lost", code=socket.close_code)
        finally:
            self._greeted.discard(socket)
            replace.set()
            await socket.close()


async def _deliver(socket: Socket, envelope: Json, handle: Handler) -> None:
    if await handle(envelope["payload"]):
        await socket.send_json({"envelope_id": envelope["envelope_id"]})


async def _cancel_if_still_running(task: asyncio.Task[None], seconds: float) -> None:
    await asyncio.wait([task], timeout=seconds)
    task.cancel()
