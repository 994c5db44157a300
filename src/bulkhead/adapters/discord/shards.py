"""The bot's sockets: how many it needs, and whether the servers that each carries have arrived."""

import asyncio
from typing import Any

import structlog
from tenacity import retry, retry_if_exception_type
from yarl import URL

from bulkhead.adapters.discord.client import Client
from bulkhead.adapters.discord.failures import BACKOFF, lookup_errors
from bulkhead.adapters.discord.starts import SessionStarts
from bulkhead.adapters.discord.supervisor import Supervisor, TooFewShards
from bulkhead.adapters.errors import LookupFailed, Misconfigured
from bulkhead.adapters.retrying import warn

_ARRIVAL_SECONDS = 5.0
"""After this, one server's outage no longer holds up the others."""


log = structlog.get_logger()


class Shard:
    def __init__(self, client: Client, number: int, url: URL, starts: SessionStarts) -> None:
        self.number = number
        self.has_begun = False
        """Whether a READY has named its servers."""
        self.servers_arrived = asyncio.Event()
        self._client = client
        self._supervisor = Supervisor(client, number, url, starts, self._check_servers)
        self._awaited: list[int] = []
        self._giving_up: asyncio.TimerHandle | None = None

    @property
    def is_live(self) -> bool:
        """While it is, events keep discord.py's cache of its servers true."""
        return self._supervisor.live and self.servers_arrived.is_set()

    async def run(self) -> None:
        try:
            await self._supervisor.run()
        finally:
            self._stop_the_clock()

    def session_began(self) -> None:
        self.has_begun = True
        self._supervisor.session_began()
        self.servers_arrived.clear()
        self._awaited = [guild.id for guild in self._client.guilds if guild.shard_id == self.number]
        self._stop_the_clock()
        loop = asyncio.get_running_loop()
        self._giving_up = loop.call_later(_ARRIVAL_SECONDS, self.servers_arrived.set)

    def session_resumed(self) -> None:
        self._supervisor.session_resumed()

    def _check_servers(self) -> None:
        """READY names the servers, and each then arrives in an event of its own."""
        if self.servers_arrived.is_set() or not self._supervisor.live:
            return
        while self._awaited:
            guild = self._client.get_guild(self._awaited[-1])
            if guild and guild.unavailable:
                return
            self._awaited.pop()
        self.servers_arrived.set()

    def _stop_the_clock(self) -> None:
        if self._giving_up:
            self._giving_up.cancel()


class Shards:
    def __init__(self, client: Client, url: str | None, count: int | None) -> None:
        """Discord is asked for whichever of `url` and `count` is `None`."""
        self.counted = asyncio.Event()
        self.all_begun = asyncio.Event()
        """Until then, discord.py knows of only some of the bot's servers."""
        self._client = client
        self._url = url
        self._count = count
        self._starts = SessionStarts()
        self._shards: list[Shard] = []

    @property
    def are_live(self) -> bool:
        return bool(self._shards) and all(shard.is_live for shard in self._shards)

    def carrying(self, guild_id: int) -> Shard:
        """Once they are `counted`."""
        return self._shards[(guild_id >> 22) % len(self._shards)]

    def hear(self, event: str, args: tuple[Any, ...]) -> None:
        if event == "shard_connect":
            self._shards[args[0]].session_began()
            if all(shard.has_begun for shard in self._shards):
                self.all_begun.set()
        elif event == "shard_resumed":
            self._shards[args[0]].session_resumed()

    async def run(self) -> None:
        """Until cancelled. When the bot outgrows its shards, all start again as a larger set."""
        while True:
            url, recommended = await self._ask_discord()
            count = self._count or recommended
            if count <= len(self._shards):
                raise Misconfigured(
                    f"Discord needs more shards than {len(self._shards)} for this bot: "
                    f"set DISCORD_SHARDS to {max(recommended, len(self._shards) + 1)} or more."
                )
            self._client.split_into(count)
            self._shards = [Shard(self._client, each, url, self._starts) for each in range(count)]
            self.all_begun.clear()
            self.counted.set()
            await self._run_until_outgrown()
            log.warning("discord.too_few_shards", shards=count)

    async def _run_until_outgrown(self) -> None:
        try:
            async with asyncio.TaskGroup() as group:
                for shard in self._shards:
                    group.create_task(shard.run(), name=f"shard {shard.number}")
        except ExceptionGroup as failures:
            if not isinstance(first := failures.exceptions[0], TooFewShards):
                raise first from None

    @retry(
        retry=retry_if_exception_type(LookupFailed),
        wait=BACKOFF,
        before_sleep=warn("discord.reconnecting"),
    )
    async def _ask_discord(self) -> tuple[URL, int]:
        """Where to connect, and how many shards it recommends."""
        async with lookup_errors():
            recommended, url, limit = await self._client.http.get_bot_gateway()
            self._starts.limit_to(limit, self._count or recommended)
            return URL(self._url or url), recommended
