"""Whether one person is the only reader of a channel, the server's administrators aside."""

import discord
from discord.abc import GuildChannel

from bulkhead.adapters.discord.addresses import snowflake
from bulkhead.adapters.discord.connection import Connection
from bulkhead.routing.envelopes import Address
from bulkhead.routing.ids import UserId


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
