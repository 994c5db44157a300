"""Who can see a channel, and what the bot may do in it."""

from collections.abc import Iterable

import discord
from discord.abc import GuildChannel

_NAMES = {
    "view_channel": "View Channel",
    "send_messages": "Send Messages",
    "send_messages_in_threads": "Send Messages in Threads",
    "read_message_history": "Read Message History",
}

NEEDED = discord.Permissions(attach_files=True, **dict.fromkeys(_NAMES, True))


def is_private(channel: GuildChannel) -> bool:
    return not channel.permissions_for(channel.guild.default_role).view_channel


def viewers_of(channel: GuildChannel) -> frozenset[str]:
    """For a public channel that is `@everyone` alone, whose id is the server's."""
    guild = channel.guild
    if not is_private(channel):
        return frozenset({str(guild.id)})
    own_role = guild.self_role
    roles = {
        role.id
        for role in guild.roles
        if role != own_role
        and not role.permissions.administrator
        and channel.permissions_for(role).view_channel
    }
    people = {
        target.id
        for target, overwrite in channel.overwrites.items()
        if overwrite.view_channel and not isinstance(target, discord.Role)
    }
    return frozenset(map(str, roles | (people - {guild.me.id, guild.owner_id})))


def bot_can_see(channel: GuildChannel) -> bool:
    return channel.permissions_for(channel.guild.me).view_channel


def missing_permissions(channel: GuildChannel, *, in_thread: bool) -> list[str]:
    """What the bot lacks to read and post, by the names in Discord's settings."""
    threads_only = in_thread or isinstance(channel, discord.ForumChannel)
    send = "send_messages_in_threads" if threads_only else "send_messages"
    # The subclasses report everything as missing when only View Channel is.
    held = GuildChannel.permissions_for(channel, channel.guild.me)
    return _lacking(held, ("view_channel", send, "read_message_history"))


def _lacking(held: discord.Permissions, needed: Iterable[str]) -> list[str]:
    return [_NAMES[name] for name in needed if not getattr(held, name)]
