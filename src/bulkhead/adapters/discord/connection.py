"""The logged-in client, and the one way for a call to reach it."""

import asyncio
from collections.abc import AsyncIterator, Coroutine, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from typing import Any

import discord
import structlog
from tenacity import retry, retry_if_exception_type

from bulkhead.adapters.discord.addresses import snowflake
from bulkhead.adapters.discord.client import MENTIONS_ONLY, Client, Listener, log_in
from bulkhead.adapters.discord.failures import BACKOFF, describe, lookup_errors, write_errors
from bulkhead.adapters.discord.fetched import FetchedServers
from bulkhead.adapters.discord.shards import Shard, Shards
from bulkhead.adapters.errors import LookupFailed, RateLimited
from bulkhead.adapters.retrying import warn
from bulkhead.routing.ids import SpaceId

log = structlog.get_logger()

_START_SECONDS = 5.0
"""How long to wait for the log-in."""


class Connection:
    def __init__(self, token: str, api_url: str | None) -> None:
        self._token = token
        self._api_url = api_url
        self._client: Client | None = None
        self._shards: Shards | None = None
        self._fetched: FetchedServers | None = None
        self._logged_in = asyncio.Event()
        self._tasks: set[asyncio.Task[None]] = set()

    @property
    def is_live(self) -> bool:
        return self._shards.are_live if self._shards else self._client is not None

    @property
    def bot_id(self) -> int:
        assert self._client is not None, "only events ask, and they follow the log-in"
        return self._client.bot_id

    @asynccontextmanager
    async def opened(self, listener: Listener) -> AsyncIterator[Client]:
        """Log in, however many tries it takes. Leaving ends every task and closes the client."""

        def hear(event: str, args: tuple[Any, ...]) -> None:
            if self._shards:
                self._shards.hear(event, args)
            listener(event, args)

        client = self._client = await self._log_in(hear)
        if not client.may_read_messages:
            log.warning("discord.mentions_only", reason=MENTIONS_ONLY)
        self._fetched = FetchedServers(client)
        self._logged_in.set()
        try:
            yield client
        finally:
            self._client = self._shards = self._fetched = None
            self._logged_in.clear()
            for task in self._tasks:
                task.cancel()
            await client.close()
            await asyncio.gather(*self._tasks, return_exceptions=True)

    async def listen(self, client: Client, url: str | None, shards: int | None) -> None:
        """Receive events until cancelled. Call it at once on entering `opened`, or never."""
        self._shards = Shards(client, url, shards)
        await self._shards.run()

    def spawn(self, work: Coroutine[Any, Any, None], name: str) -> asyncio.Task[None]:
        """Tasks start in the order they are spawned, and end with the connection."""
        task = asyncio.create_task(work, name=name)
        self._tasks.add(task)
        task.add_done_callback(self._finished)
        return task

    @asynccontextmanager
    async def looking_up(self) -> AsyncIterator[Client]:
        """Whatever goes wrong inside is raised as `LookupFailed`."""
        client = await self._client_soon()
        if client is None:
            raise LookupFailed("not logged in to Discord")
        async with lookup_errors():
            with _safe_to_cancel(client):
                yield client

    @asynccontextmanager
    async def writing(self) -> AsyncIterator[Client]:
        """Whatever goes wrong inside is raised as `RateLimited`, `Rejected` or `OutcomeUnknown`."""
        client = await self._client_soon()
        if client is None:
            raise RateLimited(_START_SECONDS)
        async with write_errors():
            with _safe_to_cancel(client):
                yield client

    async def guild(self, space: SpaceId, *, fresh: bool = False) -> discord.Guild | None:
        """`None` if the bot is not in it. `fresh` matters only where no events keep it true.

        A new session or a new fetch gives a new object, and outdates what came with the old one.
        """
        guild_id = snowflake(space)
        if guild_id is None:
            return None
        async with self.looking_up() as client:
            if self._shards:
                await self._shards.counted.wait()
            if shard := self._shard_telling_of(guild_id):
                await shard.servers_arrived.wait()
                guild = client.get_guild(guild_id)
            else:
                assert self._fetched is not None, "it comes and goes with the client"
                guild = await self._fetched.get(guild_id, fresh=fresh)
        if guild and guild.unavailable:
            raise LookupFailed(f"Discord has an outage in server {space}")
        return guild

    async def guild_ids(self) -> list[int]:
        """Waits for every shard, however long: a server left out would count as uninstalled."""
        client, shards = await self._client_soon(), self._shards
        if client is None or shards is None:
            raise LookupFailed("not connected to Discord")
        await shards.all_begun.wait()
        return [guild.id for guild in client.guilds]

    def is_fetched(self, guild: discord.Guild) -> bool:
        """Whether it comes from REST, and not from events."""
        return self._shard_telling_of(guild.id) is None

    def is_current(self, guild: discord.Guild) -> bool:
        """False while the socket that should keep it true is down."""
        shard = self._shard_telling_of(guild.id)
        return shard is None or shard.is_live

    def _shard_telling_of(self, guild_id: int) -> Shard | None:
        """Shards after the first may queue for minutes, so until one begins, REST stands in."""
        shard = self._shards.carrying(guild_id) if self._shards else None
        return shard if shard and (shard.number == 0 or shard.has_begun) else None

    @retry(
        retry=retry_if_exception_type(LookupFailed),
        wait=BACKOFF,
        before_sleep=warn("discord.log_in_failed"),
    )
    async def _log_in(self, listener: Listener) -> Client:
        return await log_in(self._token, self._api_url, listener)

    async def _client_soon(self) -> Client | None:
        with suppress(TimeoutError):
            async with asyncio.timeout(_START_SECONDS):
                await self._logged_in.wait()
        return self._client

    def _finished(self, task: asyncio.Task[None]) -> None:
        self._tasks.discard(task)
        if not task.cancelled() and (error := task.exception()):
            log.error("discord.task_failed", task=task.get_name(), cause=describe(error))


@contextmanager
def _safe_to_cancel(client: Client) -> Iterator[None]:
    """In discord.py, the request that meets a global rate limit shuts a gate on all the others.

    If it is cancelled while it waits, nothing would open that gate again.
    """
    try:
        yield
    except asyncio.CancelledError:
        gate = client.http._global_over
        if not gate.is_set():
            asyncio.get_running_loop().call_later(1, gate.set)
        raise
