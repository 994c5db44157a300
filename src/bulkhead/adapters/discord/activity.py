"""What a server's cached channels say of themselves, at no cost in requests."""

from datetime import datetime

import discord

from bulkhead.adapters.discord.addresses import address_of, space_of
from bulkhead.routing.envelopes import Address
from bulkhead.routing.ids import CategoryId, ChannelId
from bulkhead.routing.places import Place


def written_in_since(guild: discord.Guild, since: datetime) -> list[Address]:
    """Channels, and the threads and forum posts that are not archived."""
    position = discord.utils.time_snowflake(since)
    conversations: list[
        discord.TextChannel | discord.VoiceChannel | discord.StageChannel | discord.Thread
    ] = [*guild.text_channels, *guild.voice_channels, *guild.stage_channels, *guild.threads]
    return [
        address_of(guild.id, each.id)
        for each in conversations
        if (each.last_message_id or each.id) > position
    ]


def categories_in(guild: discord.Guild) -> dict[Place, CategoryId | None]:
    space = space_of(guild.id)
    return {
        Place.of_channel(space, ChannelId(str(channel.id))): category_of(channel)
        for channel in guild.channels
        if not isinstance(channel, discord.CategoryChannel)
    }


def category_of(channel: discord.abc.GuildChannel) -> CategoryId | None:
    return CategoryId(str(channel.category_id)) if channel.category_id else None
