"""Lists a server's channels."""

from collections.abc import Sequence

import discord
from discord.abc import GuildChannel

from bulkhead.adapters.discord.addresses import space_of
from bulkhead.adapters.discord.client import Client, log_in
from bulkhead.adapters.discord.connection import Connection
from bulkhead.adapters.discord.failures import lookup_errors
from bulkhead.adapters.discord.permissions import is_private
from bulkhead.adapters.listing import Category, ListedChannel, ListedSpace
from bulkhead.routing.envelopes import Audience, Readers
from bulkhead.routing.ids import CategoryId, ChannelId, Platform
from bulkhead.routing.places import Place, Space


async def cached_channels(connection: Connection, space: Space) -> list[ListedChannel]:
    """From discord.py's cache, which events keep true."""
    guild = await connection.guild(space.id) if space.platform is Platform.DISCORD else None
    return _visible(guild.channels, guild.me) if guild else []


async def survey(token: str, api_url: str | None = None) -> list[ListedSpace]:
    """It opens no gateway session, so a running one is left alone. Raises `PlatformError`."""
    client = await log_in(token, api_url)
    try:
        async with lookup_errors():
            ids = [guild.id async for guild in client.fetch_guilds(limit=None, with_counts=False)]
        return [await _fetched(client, guild_id) for guild_id in ids]
    finally:
        await client.close()


async def _fetched(client: Client, guild_id: int) -> ListedSpace:
    async with lookup_errors():
        guild = await client.fetch_guild(guild_id, with_counts=False)
        channels = _visible(await guild.fetch_channels(), await guild.fetch_member(client.bot_id))
    return ListedSpace(space_of(guild_id), guild.name, channels)


def _visible(channels: Sequence[GuildChannel], bot: discord.Member) -> list[ListedChannel]:
    """Discord sends a bot every channel, also those hidden from it."""
    space = space_of(bot.guild.id)
    categories: dict[int | None, Category] = {
        channel.id: Category(Place.of_category(space, CategoryId(str(channel.id))), channel.name)
        for channel in channels
        if isinstance(channel, discord.CategoryChannel)
    }
    listed = [
        ListedChannel(
            place=Place.of_channel(space, ChannelId(str(channel.id))),
            name=channel.name,
            readers=Readers(Audience.MEMBERS, private=is_private(channel)),
            category=categories.get(channel.category_id),
        )
        for channel in channels
        if channel.id not in categories and channel.permissions_for(bot).view_channel
    ]
    return sorted(listed, key=lambda each: (each.category.name if each.category else "", each.name))
