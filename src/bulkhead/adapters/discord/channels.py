"""What kind of conversation an address is, where it sits and who reads it."""

from dataclasses import dataclass, replace

import discord
from cachetools import LRUCache
from discord.abc import GuildChannel, PrivateChannel

from bulkhead.adapters.discord.addresses import snowflake, space_of
from bulkhead.adapters.discord.connection import Connection
from bulkhead.adapters.discord.permissions import (
    bot_can_see,
    is_private,
    missing_permissions,
    viewers_of,
)
from bulkhead.routing.envelopes import Address, Audience, Conversation, Location, Readers
from bulkhead.routing.ids import CategoryId, ChannelId, ThreadId, UserId
from bulkhead.routing.places import Space

_REMEMBERED = 10_000
_NOT_FOUND = (
    "I cannot see that channel. Check that it is in this server and that my role has "
    "**View Channel** there. To let me into a private thread, mention me in it."
)
_LOCKED = "That thread is locked. Open its menu and choose **Unlock Thread**."


@dataclass(frozen=True, slots=True)
class _Found:
    channel: GuildChannel
    thread: discord.Thread | None = None


class Channels:
    """Answers from discord.py's cache while events keep it true, and otherwise asks Discord."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._dms: LRUCache[int, bool] = LRUCache(_REMEMBERED)
        # discord.py drops archived threads. A thread's parent and privacy never change.
        self._threads: LRUCache[int, discord.Thread] = LRUCache(_REMEMBERED)

    def saw(self, channel: object) -> None:
        """Note the channel of an event, which spares a DM its look-up."""
        if isinstance(channel, discord.DMChannel):
            self._dms[channel.id] = True

    def forget_thread(self, thread_id: int) -> None:
        self._threads.pop(thread_id, None)

    async def locate(self, address: Address, *, fresh: bool) -> Location:
        if address.space is None:
            return await self._locate_dm(address)
        found = await self._find(address, fresh=fresh)
        if found and isinstance(found.channel, discord.CategoryChannel):
            category = CategoryId(str(found.channel.id))
            return replace(_location(found), kind=Conversation.CATEGORY, category=category)
        if found and bot_can_see(found.channel):
            return _location(found)
        return _unknown(address)

    async def obstacle(self, address: Address) -> str | None:
        if address.space is None:
            return None
        found = await self._find(address, fresh=False)
        if found is None:
            return _NOT_FOUND
        if isinstance(found.channel, discord.CategoryChannel):
            return None  # Each channel in it has permissions of its own.
        if missing := missing_permissions(found.channel, in_thread=found.thread is not None):
            names = ", ".join(f"**{name}**" for name in missing)
            return (
                f"I lack {names} in that channel. Open **Edit Channel**, then **Permissions**, "
                "add my role and allow what is missing."
            )
        return _LOCKED if found.thread and found.thread.locked else None

    async def may_post_in_threads(self, address: Address) -> bool:
        found = await self._find(address, fresh=False)
        return found is not None and not missing_permissions(found.channel, in_thread=True)

    async def _locate_dm(self, address: Address) -> Location:
        channel_id = snowflake(address.channel)
        if channel_id and channel_id not in self._dms:
            self.saw(await self._fetch(channel_id))
        if channel_id not in self._dms:
            return _unknown(address)
        readers = Readers(Audience.OWNER, private=True)
        return Location(space=None, kind=Conversation.DM, channel=address.channel, readers=readers)

    async def _find(self, address: Address, *, fresh: bool) -> _Found | None:
        guild = await self._connection.guild(address.space, fresh=fresh) if address.space else None
        channel_id = snowflake(address.channel)
        if guild is None or channel_id is None:
            return None
        # A server that has just been fetched has brought its channels.
        fresh = fresh and not self._connection.is_fetched(guild)
        channel = await self._get(guild, channel_id, fresh=fresh)
        if not isinstance(channel, discord.Thread):
            return _Found(channel) if channel else None
        parent = await self._get(guild, channel.parent_id, fresh=fresh)
        return _Found(parent, channel) if isinstance(parent, GuildChannel) else None

    async def _get(
        self, guild: discord.Guild, channel_id: int, *, fresh: bool
    ) -> GuildChannel | discord.Thread | None:
        """A channel or thread of this server, and of no other."""
        known = guild.get_channel_or_thread(channel_id) or self._threads.get(channel_id)
        if known and known.guild is guild and self._connection.is_current(guild) and not fresh:
            return known
        self.forget_thread(channel_id)
        found = await self._fetch(channel_id)
        if not isinstance(found, GuildChannel | discord.Thread) or found.guild.id != guild.id:
            return None
        found.guild = guild  # discord.py may have let go of the server meanwhile.
        if isinstance(found, discord.Thread):
            self._threads[channel_id] = found
        return found

    async def _fetch(
        self, channel_id: int
    ) -> GuildChannel | discord.Thread | PrivateChannel | None:
        async with self._connection.looking_up() as client:
            try:
                return await client.fetch_channel(channel_id)
            except (discord.NotFound, discord.Forbidden, discord.InvalidData):
                return None  # Gone, hidden, or of a type that discord.py does not know.


def _location(found: _Found) -> Location:
    channel, thread = found.channel, found.thread
    return Location(
        space=space_of(channel.guild.id),
        kind=Conversation.CHANNEL,
        channel=ChannelId(str(channel.id)),
        readers=Readers(Audience.MEMBERS, private=is_private(channel)),
        category=CategoryId(str(channel.category_id)) if channel.category_id else None,
        thread=ThreadId(str(thread.id)) if thread else None,
        private_thread=thread is not None and thread.is_private(),
        name=channel.name,
        viewers=viewers_of(channel),
    )


def _unknown(address: Address) -> Location:
    """The same for what is missing and what is hidden. It never looks like a wider audience."""
    return Location(
        space=Space(address.platform, address.space) if address.space else None,
        kind=Conversation.UNKNOWN,
        channel=address.channel,
        readers=Readers(Audience.MEMBERS, private=True),
    )


async def reads_alone(connection: Connection, address: Address, user: UserId) -> bool:
    """Once `@everyone` is denied, only an overwrite lets anyone in, so roles need no look-up.

    A role that is let in counts as a reader, since no event says who is given it.
    """
    guild = await connection.guild(address.space) if address.space else None
    channel_id = snowflake(address.channel)
    if guild is None or channel_id is None:
        return False
    async with connection.looking_up() as client:
        try:
            channel = await client.fetch_channel(channel_id)
        except (discord.NotFound, discord.Forbidden, discord.InvalidData):
            return False
    if not isinstance(channel, GuildChannel) or channel.guild.id != guild.id:
        return False
    views = {target.id: rule.view_channel for target, rule in channel.overwrites.items()}
    # The role that Discord manages for a bot can be given to nobody else.
    ours = {snowflake(user), guild.me.id, guild.self_role and guild.self_role.id}
    let_in = {target for target, may_view in views.items() if may_view}
    return views.get(guild.default_role.id) is False and let_in <= ours
