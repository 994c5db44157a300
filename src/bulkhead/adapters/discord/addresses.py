"""Between discord.py's numeric ids and ours."""

from bulkhead.routing.envelopes import Address
from bulkhead.routing.ids import ChannelId, Platform, SpaceId
from bulkhead.routing.places import Space


def space_of(guild_id: int) -> Space:
    return Space(Platform.DISCORD, SpaceId(str(guild_id)))


def address_of(guild_id: int | None, channel_id: int) -> Address:
    space = SpaceId(str(guild_id)) if guild_id else None
    return Address(Platform.DISCORD, space, ChannelId(str(channel_id)))


def snowflake(text: str) -> int | None:
    """`None` for an id that Discord cannot have given, such as one mistyped in a command."""
    if text.isascii() and text.isdigit() and not text.startswith("0") and int(text) < 2**63:
        return int(text)
    return None
