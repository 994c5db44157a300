"""Which of Discord's events are changes. Archiving a thread is none, nor is a server's outage."""

from typing import Any

import discord
from discord.abc import GuildChannel

from bulkhead.adapters.changes import (
    AccountChanged,
    Change,
    ChannelPlaced,
    Happening,
    MessageDeleted,
    PlaceChanged,
    SpaceChanged,
)
from bulkhead.adapters.discord.activity import category_of
from bulkhead.adapters.discord.addresses import address_of, space_of
from bulkhead.adapters.discord.permissions import viewers_of
from bulkhead.routing.ids import CategoryId, ChannelId, MessageId, ThreadId, UserId
from bulkhead.routing.places import Place
from bulkhead.routing.suspensions import Cause


def read_changes(event: str, args: tuple[Any, ...]) -> list[Change]:
    match event, args:
        case "raw_message_delete", [raw]:
            return [_deleted(raw.guild_id, raw.channel_id, raw.message_id)]
        case "raw_bulk_message_delete", [raw]:
            return [_deleted(raw.guild_id, raw.channel_id, one) for one in sorted(raw.message_ids)]
        case "raw_thread_delete", [raw]:
            return [PlaceChanged(_thread_place(raw), Happening.DELETED)]
        case "guild_channel_delete", [channel]:
            return [PlaceChanged(_place(channel), Happening.DELETED)]
        case "guild_remove", [guild]:
            return [SpaceChanged(space_of(guild.id), Cause.UNINSTALLED)]
        case "guild_join", [guild]:
            return [SpaceChanged(space_of(guild.id), None)]
        case "raw_member_remove", [raw]:
            return [AccountChanged(space_of(raw.guild_id), UserId(str(raw.user.id)), False)]
        case "member_join", [member]:
            return [AccountChanged(space_of(member.guild.id), UserId(str(member.id)), True)]
        case "guild_channel_create", [channel] if not isinstance(channel, discord.CategoryChannel):
            return [ChannelPlaced(_place(channel), category_of(channel), moved_at=None)]
        case "guild_channel_update", [before, after]:
            return _channel_updated(before, after)
        case "guild_role_update", [before, after] if _can_view(before) != _can_view(after):
            return _readers_changed(_following_roles(after.guild))
    return []


def _deleted(guild_id: int | None, channel_id: int, message_id: int) -> MessageDeleted:
    return MessageDeleted(address_of(guild_id, channel_id), MessageId(str(message_id)))


def _channel_updated(before: GuildChannel, after: GuildChannel) -> list[Change]:
    changes: list[Change] = []
    if before.category_id != after.category_id:
        changes.append(ChannelPlaced(_place(after), category_of(after), discord.utils.utcnow()))
    if viewers_of(before) != viewers_of(after):
        changes += _readers_changed([after])
    return changes


def _readers_changed(channels: list[GuildChannel]) -> list[Change]:
    """A category has no readers: each channel synced with it gets an event of its own."""
    return [
        PlaceChanged(_place(channel), Happening.READERS_CHANGED)
        for channel in channels
        if not isinstance(channel, discord.CategoryChannel)
    ]


def _can_view(role: discord.Role) -> bool:
    return role.permissions.view_channel or role.permissions.administrator


def _following_roles(guild: discord.Guild) -> list[GuildChannel]:
    """The channels that leave it to the server's roles who sees them."""
    return [
        channel
        for channel in guild.channels
        if channel.overwrites_for(guild.default_role).view_channel is None
    ]


def _place(channel: GuildChannel) -> Place:
    space = space_of(channel.guild.id)
    if isinstance(channel, discord.CategoryChannel):
        return Place.of_category(space, CategoryId(str(channel.id)))
    return Place.of_channel(space, ChannelId(str(channel.id)))


def _thread_place(raw: discord.RawThreadDeleteEvent) -> Place:
    parent, thread = ChannelId(str(raw.parent_id)), ThreadId(str(raw.thread_id))
    return Place.of_thread(space_of(raw.guild_id), parent, thread)
