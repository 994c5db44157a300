"""Makes each request that a turn depends on, and leaves no trace in the server."""

from collections.abc import Awaitable, Collection

import discord

from bulkhead.adapters.discord.connection import Connection
from bulkhead.adapters.trial import Trial
from bulkhead.routing.ids import ChannelId
from bulkhead.routing.places import Space

_EMPTY_MESSAGE = 50006


async def try_calls(connection: Connection, space: Space, bound: Collection[ChannelId]) -> Trial:
    async def looked_up(request: Awaitable[object]) -> None:
        async with connection.looking_up():
            await request

    trial, guild = Trial(), await connection.guild(space.id)
    if guild is None:
        return Trial(had_channel=False)
    trial.answered.append("the server")
    await trial.make("a member", looked_up(guild.fetch_member(connection.bot_id)))
    # In a channel that nobody bound, the bot may lack a permission on purpose.
    channels = [each for each in guild.text_channels if str(each.id) in bound] or [
        each for each in guild.text_channels if _is_open(each)
    ]
    if not channels:
        trial.had_channel = False
        return trial
    channel = channels[0]
    await trial.make("a channel", looked_up(guild.fetch_channel(channel.id)))
    await trial.make("its history", looked_up(_read_one(channel)))
    await trial.make("posting", looked_up(_post_nothing(channel)))
    return trial


def _is_open(channel: discord.TextChannel) -> bool:
    allowed = channel.permissions_for(channel.guild.me)
    return allowed.read_message_history and allowed.send_messages


async def _read_one(channel: discord.TextChannel) -> list[discord.Message]:
    return [message async for message in channel.history(limit=1)]


async def _post_nothing(channel: discord.TextChannel) -> None:
    try:
        await channel.send("")
    except discord.HTTPException as error:
        if error.code != _EMPTY_MESSAGE:
            raise
