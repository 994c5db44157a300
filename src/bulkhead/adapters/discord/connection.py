"""The logged-in client, and the one way for a call to reach it."""

import asyncio
from collections.abc import AsyncIterator, Coroutine, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from typing import Any

import discord
import structlog

from bulkhead.adapters.discord.addresses import snowflake
from bulkhead.adapters.discord.backoff import Backoff
from bulkhead.adapters.discord.client import Client, Listener, log_in
from bulkhead.adapters.discord.failures import describe, lookup_errors, write_errors
from bulkhead.adapters.discord.fetched import FetchedServers
from bulkhead.adapters.discord.supervisor import Supervisor
from bulkhead.adapters.errors import LookupFailed, RateLimited
from bulkhead.routing.ids import SpaceId

log = structlog.get_logger()

_START_SECONDS = 5.0
"""How long to wait for the log-in, and for a new session's servers to arrive."""


class Connection:
    def __init__(self, token: str, api_url: str | None, gateway_url: str | None) -> None:
        self._token = token
        self._api_url = api_url
        self._gateway_url = gateway_url
        self._client: Client | None = None
        self._supervisor: Supervisor | None = None
        self._fetched: FetchedServers | None = None
        self._logged_in = asyncio.Event()
        self._servers_arrived = asyncio.Event()
        self._tasks: set[asyncio.Task[None]] = set()

    @property
    def is_live(self) -> bool:
        """While it is, what `guild` gives can be trusted."""
        if self._fetched:
            return True
        live = self._supervisor is not None and self._supervisor.live
        return live and self._servers_arrived.is_set()

    @property
    def hears_events(self) -> bool:
        return self._fetched is None

    @property
    def bot_id(self) -> int:
        assert self._client is not None, "only events ask, and they follow the log-in"
        return self._client.bot_id

    @asynccontextmanager
    async def opened(self, listener: Listener) -> AsyncIterator[Client]:
        """Log in, however many tries it takes. Leaving ends every task and closes the client."""

        def hear(event: str, args: tuple[Any, ...]) -> None:
            self._follow_session(event)
            listener(event, args)

        client = self._client = await self._log_in(hear)
        self._logged_in.set()
        try:
            yield client
        finally:
            self._client = self._supervisor = self._fetched = None
            self._logged_in.clear()
            self._servers_arrived.clear()
            for task in self._tasks:
                task.cancel()
            await client.close()
            await asyncio.gather(*self._tasks, return_exceptions=True)

    async def listen(self, client: Client) -> None:
        """Receive events until cancelled."""
        self._supervisor = Supervisor(client, self._gateway_url, self._check_servers)
        await self._supervisor.run()

    async def stay_without_events(self) -> None:
        """Stay logged in until cancelled, with no socket."""
        async with self.opened(lambda event, args: None) as client:
            self._fetched = FetchedServers(client)
            await asyncio.Future()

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
            if self._fetched:
                guild = await self._fetched.get(guild_id, fresh=fresh)
            else:
                await self._servers_arrived.wait()
                guild = client.get_guild(guild_id)
        if guild and guild.unavailable:
            raise LookupFailed(f"Discord has an outage in server {space}")
        return guild

    async def _log_in(self, listener: Listener) -> Client:
        backoff = Backoff()
        while True:
            try:
                return await log_in(self._token, self._api_url, listener)
            except LookupFailed as error:
                log.warning("discord.log_in_failed", cause=str(error))
            await backoff.pause()

    async def _client_soon(self) -> Client | None:
        with suppress(TimeoutError):
            async with asyncio.timeout(_START_SECONDS):
                await self._logged_in.wait()
        return self._client

    def _follow_session(self, event: str) -> None:
        if self._supervisor and event == "connect":
            self._supervisor.session_began()
            self._servers_arrived.clear()
            self.spawn(self._give_up_on_absent_servers(), "waiting for servers")
        elif self._supervisor and event == "resumed":
            self._supervisor.session_resumed()

    def _check_servers(self) -> None:
        """READY names the servers, and each then arrives in an event of its own."""
        client, supervisor = self._client, self._supervisor
        if self._servers_arrived.is_set() or not (client and supervisor and supervisor.live):
            return
        if not any(guild.unavailable for guild in client.guilds):
            self._servers_arrived.set()

    async def _give_up_on_absent_servers(self) -> None:
        """One server's outage must not hold up the others."""
        with suppress(TimeoutError):
            async with asyncio.timeout(_START_SECONDS):
                await self._servers_arrived.wait()
        self._servers_arrived.set()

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
