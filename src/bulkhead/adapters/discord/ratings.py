"""A thumb on what may be one of the bot's posts. Discord does not say whose lost one."""

import discord

from bulkhead.adapters.changes import Rated
from bulkhead.adapters.discord.addresses import address_of
from bulkhead.routing.ids import MessageId, UserId

_IS_GOOD = {"👍": True, "👎": False}


def read_rating(raw: discord.RawReactionActionEvent, bot_id: int) -> Rated | None:
    emoji = raw.emoji.name[:1]  # A skin tone may follow.
    is_by_a_bot = raw.user_id == bot_id or (raw.member is not None and raw.member.bot)
    if emoji not in _IS_GOOD or is_by_a_bot or raw.message_author_id not in (bot_id, None):
        return None
    return Rated(
        address=address_of(raw.guild_id, raw.channel_id),
        post=MessageId(str(raw.message_id)),
        user=UserId(str(raw.user_id)),
        is_good=_IS_GOOD[emoji],
        is_withdrawn=raw.event_type == "REACTION_REMOVE",
    )
