"""Servers as REST describes them, where no socket tells of them."""

import asyncio
import time
from dataclasses import dataclass
from typing import Any
from weakref import WeakValueDictionary

import discord
from cachetools import LRUCache

from bulkhead.adapters.discord.client import Client
from bulkhead.adapters.protocol import TRUSTED_WITHOUT_EVENTS_SECONDS

_MOST_PARTS = 50_000
"""Servers, channels and roles kept, all counted together."""


@dataclass(frozen=True, slots=True)
class _Answer:
    guild: discord.Guild | None
    asked_at: float

    def parts(self) -> int:
        return 1 + (len(self.guild.channels) + len(self.guild.roles) if self.guild else 0)


class _Answers(LRUCache[int, _Answer]):
    """Keeps discord.py's own list of servers in step, since messages find their server there.

    A server that a socket has put there is left alone.
    """

    def __init__(self, client: Client) -> None:
        super().__init__(_MOST_PARTS, getsizeof=_Answer.parts)
        self._state = client._connection

    def keep(self, guild_id: int, answer: _Answer) -> None:
        self.pop(guild_id, None)
        self[guild_id] = answer
        if answer.guild and self._state._get_guild(guild_id) is None:
            self._state._add_guild(answer.guild)

    def __delitem__(self, guild_id: int) -> None:
        guild = self[guild_id].guild
        if guild and self._state._get_guild(guild_id) is guild:
            self._state._remove_guild(guild)
        super().__delitem__(guild_id)


class FetchedServers:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._answers = _Answers(client)
        self._asking: WeakValueDictionary[int, asyncio.Lock] = WeakValueDictionary()

    async def get(self, guild_id: int, *, fresh: bool) -> discord.Guild | None:
        """Callers that come together share one answer, if it is recent enough for each."""
        oldest = time.monotonic() - (0 if fresh else TRUSTED_WITHOUT_EVENTS_SECONDS)
        async with self._asking.setdefault(guild_id, asyncio.Lock()):
            answer = self._answers.get(guild_id)
            if answer is None or answer.asked_at <= oldest:
                asked_at = time.monotonic()
                answer = _Answer(await self._fetch(guild_id), asked_at)
                self._answers.keep(guild_id, answer)
            return answer.guild

    async def _fetch(self, guild_id: int) -> discord.Guild | None:
        """What the gateway would send of it, threads aside."""
        client = self._client
        try:
            server, channels, bot = await asyncio.gather(
                client.http.get_guild(guild_id, with_counts=False),
                client.http.get_all_guild_channels(guild_id),
                client.http.get_member(guild_id, client.bot_id),
            )
        except (discord.NotFound, discord.Forbidden):
            return None
        whole: Any = {**server, "channels": channels, "members": [bot]}
        return discord.Guild(data=whole, state=client._connection)
