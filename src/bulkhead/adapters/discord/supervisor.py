"""Keeps one shard's socket open, judging it by its heartbeat alone.

It stands in for `discord.Client.connect`, which fails if its very first attempt does, reconnects
with no pause to a server that keeps hanging up, and otherwise may pause for a quarter of an hour.
"""

import asyncio
import time
from collections.abc import Callable
from contextlib import nullcontext, suppress

import discord
import structlog
from discord.gateway import DiscordWebSocket, ReconnectWebSocket
from tenacity import TryAgain, retry, retry_if_exception_type
from yarl import URL

from bulkhead.adapters.discord.client import Client
from bulkhead.adapters.discord.failures import (
    BACKOFF,
    BAD_TOKEN,
    LONGEST_PAUSE,
    MISSING_INTENT,
    UNEXPECTED_DATA,
    describe,
)
from bulkhead.adapters.discord.starts import SessionStarts
from bulkhead.adapters.errors import Misconfigured, TokenRefused
from bulkhead.adapters.retrying import FIRST_PAUSE

log = structlog.get_logger()

_NOT_AUTHENTICATED = 4004
_SHARDING_REQUIRED = 4011
_FATAL_CLOSE_CODES = {
    4010: "Discord refused the number of shards: unset DISCORD_SHARDS, and start again.",
    4014: MISSING_INTENT,
}
_END_SESSION = 1000
_KEEP_SESSION = 4000
_OPEN_SECONDS = 75.0
_CLOSE_SECONDS = 1.0


class TooFewShards(Exception):
    """A shard would carry more servers than Discord allows."""


class Supervisor:
    def __init__(
        self,
        client: Client,
        shard: int,
        url: URL,
        starts: SessionStarts,
        on_frame: Callable[[], None],
    ) -> None:
        self.live = False
        """Whether a session is running on a socket whose heartbeats are answered."""
        self._client = client
        self._shard = shard
        self._url = url
        self._starts = starts
        self._on_frame = on_frame
        self._has_held = False
        """Whether this socket resumed a session, or outlasted the longest pause."""
        self._session: str | None = None
        self._sequence: int | None = None
        self._resume_url: URL | None = None

    def session_began(self) -> None:
        self.live = True

    def session_resumed(self) -> None:
        self.live = True
        self._has_held = True

    async def run(self) -> None:
        while True:
            await self._connect_until_one_holds()
            await asyncio.sleep(FIRST_PAUSE)

    @retry(retry=retry_if_exception_type(TryAgain), wait=BACKOFF)
    async def _connect_until_one_holds(self) -> None:
        self._has_held = False
        try:
            await self._hold(await self._open())
        except Exception as error:
            code = error.code if isinstance(error, discord.ConnectionClosed) else None
            if code == _NOT_AUTHENTICATED:
                raise TokenRefused(BAD_TOKEN) from None
            if code == _SHARDING_REQUIRED:
                raise TooFewShards from None
            if code in _FATAL_CLOSE_CODES:
                raise Misconfigured(_FATAL_CLOSE_CODES[code]) from None
            # Discord asks for a new connection every few hours.
            report = log.info if isinstance(error, ReconnectWebSocket) else log.warning
            report("discord.reconnecting", shard=self._shard, cause=describe(error))
        if not self._has_held:
            raise TryAgain

    async def _open(self) -> DiscordWebSocket:
        # A session's own host gets one try, since it may be what failed.
        resume_url, self._resume_url = self._resume_url, None
        resume = self._session is not None
        turn = nullcontext() if resume else self._starts.turn(self._shard)
        async with turn, asyncio.timeout(_OPEN_SECONDS):
            return await DiscordWebSocket.from_client(
                self._client,
                initial=True,  # Otherwise discord.py adds a pause of its own.
                gateway=resume_url or self._url,
                shard_id=self._shard,
                resume=resume,
                session=self._session,
                sequence=self._sequence,
            )

    async def _hold(self, socket: DiscordWebSocket) -> None:
        """Read events until the socket fails or falls silent."""
        opened_at = time.monotonic()
        close_code = _KEEP_SESSION
        try:
            patience = _longest_silence(socket)
            while True:
                async with asyncio.timeout(patience):
                    await _read_frame(socket)
                self._on_frame()
        except asyncio.CancelledError:
            close_code = _END_SESSION
            raise
        finally:
            self.live = False
            self._session, self._sequence = socket.session_id, socket.sequence
            self._resume_url = socket.gateway if socket.session_id else None
            self._has_held |= time.monotonic() - opened_at > LONGEST_PAUSE
            with suppress(TimeoutError):
                async with asyncio.timeout(_CLOSE_SECONDS):
                    await socket.close(close_code)


def _longest_silence(socket: DiscordWebSocket) -> float:
    """Every heartbeat is answered, so a sound socket is never quiet for much longer than one."""
    heartbeat = socket._keep_alive
    if heartbeat is None or heartbeat.interval is None:
        raise ConnectionError("the gateway named no heartbeat interval")
    return heartbeat.interval + max(1.0, heartbeat.interval / 4)


async def _read_frame(socket: DiscordWebSocket) -> None:
    try:
        await socket.poll_event()
    except UNEXPECTED_DATA as error:
        # One event that discord.py cannot parse is no reason to drop the others.
        log.warning("discord.event_unreadable", sequence=socket.sequence, cause=describe(error))
