"""Decides how many shards the bot needs, and runs them all."""

import asyncio
from typing import Any

import structlog
from tenacity import retry, retry_if_exception_type
from yarl import URL

from bulkhead.adapters.discord.client import Client
from bulkhead.adapters.discord.failures import BACKOFF, lookup_errors
from bulkhead.adapters.discord.shard import Shard
from bulkhead.adapters.discord.starts import SessionStarts
from bulkhead.adapters.discord.supervisor import TooFewShards
from bulkhead.adapters.errors import LookupFailed, Misconfigured
from bulkhead.adapters.retrying import warn

log = structlog.get_logger()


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
