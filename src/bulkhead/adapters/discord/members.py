"""Who somebody is in a server."""

import discord
from cachetools import TTLCache

from bulkhead.adapters.discord.addresses import snowflake
from bulkhead.adapters.discord.connection import Connection
from bulkhead.routing.envelopes import Speaker, Standing
from bulkhead.routing.ids import RoleId, UserId
from bulkhead.routing.places import Space

_REMEMBERED = 10_000
_TRUSTED_SECONDS = 30
"""The members intent is optional, and without it no event says that someone has left."""


class Members:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._recent: TTLCache[tuple[int, int], discord.Member] = TTLCache(
            _REMEMBERED, _TRUSTED_SECONDS
        )

    def saw(self, person: discord.User | discord.Member) -> None:
        """Each message and interaction in a server carries its author's current roles."""
        # discord.py makes members of uncached servers too, with no `guild` or an empty one.
        if isinstance(person, discord.Member) and person.guild and not person.guild.unavailable:
            self._recent[person.guild.id, person.id] = person

    def forget(self, guild_id: int, user_id: int) -> None:
        self._recent.pop((guild_id, user_id), None)

    async def identify(self, space: Space, user: UserId, *, fresh: bool) -> Speaker:
        guild = await self._connection.guild(space.id, fresh=fresh)
        user_id = snowflake(user)
        member = await self._get(guild, user_id, fresh=fresh) if guild and user_id else None
        if member is None:
            return Speaker(id=user, name="", standing=Standing.SUSPENDED)
        return Speaker(
            id=user,
            name=member.display_name,
            # A pending member has yet to accept the rules. A guest was let into one voice channel.
            standing=Standing.GUEST if member.pending or member.flags.guest else Standing.MEMBER,
            is_platform_admin=member.guild_permissions.manage_guild,
            roles=frozenset(RoleId(str(role.id)) for role in member.roles),
        )

    async def _get(
        self, guild: discord.Guild, user_id: int, *, fresh: bool
    ) -> discord.Member | None:
        member = self._recent.get((guild.id, user_id))
        if member and member.guild is guild and not fresh:
            return member
        async with self._connection.looking_up():
            try:
                member = await guild.fetch_member(user_id)
            except discord.NotFound:
                self.forget(guild.id, user_id)
                return None
        self.saw(member)
        return member
