"""One of the bot's sockets, and whether the servers that it carries have arrived."""

import asyncio

from yarl import URL

from bulkhead.adapters.discord.client import Client
from bulkhead.adapters.discord.starts import SessionStarts
from bulkhead.adapters.discord.supervisor import Supervisor

_ARRIVAL_SECONDS = 5.0
"""After this, one server's outage no longer holds up the others."""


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
