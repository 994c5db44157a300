"""discord.py's client, set up to ask for little, keep no messages and notify nobody."""

import logging
import re
from collections.abc import Callable
from typing import Any

import discord
from discord.http import Route
from discord.state import AutoShardedConnectionState

from bulkhead.adapters.discord.failures import BAD_TOKEN, LONGEST_RATE_LIMIT_WAIT, lookup_errors
from bulkhead.adapters.errors import Misconfigured
from bulkhead.routing.envelopes import Address

Listener = Callable[[str, tuple[Any, ...]], None]
"""Takes the name and arguments of a discord.py event."""

_DISCORD_API_URL = Route.BASE
_INTENTS = discord.Intents(guilds=True, guild_messages=True, dm_messages=True, reactions=True)

MENTIONS_ONLY = (
    "Discord shows the bot only DMs and messages that mention it. For follow-ups and thread "
    "context: in the Developer Portal open Bot, switch on Message Content Intent, and restart."
)


class _State(AutoShardedConnectionState[Any]):
    def parse_ready(self, data: Any) -> None:
        """discord.py would keep the servers that the bot left while this shard was away."""
        shard, _ = data["shard"]
        for guild in self.guilds:
            if guild.shard_id == shard:
                self._remove_guild(guild)
        super().parse_ready(data)


class Client(discord.Client):
    def __init__(self, listener: Listener | None) -> None:
        super().__init__(
            intents=_INTENTS,
            allowed_mentions=discord.AllowedMentions.none(),
            max_messages=None,
            max_ratelimit_timeout=LONGEST_RATE_LIMIT_WAIT,
            guild_ready_timeout=0,  # `Shard` knows sooner when the servers have arrived.
        )
        self._listener = listener

    @property
    def bot_id(self) -> int:
        assert self.user is not None, "`log_in` makes every client"
        return self.user.id

    @property
    def may_hear_members(self) -> bool:
        """Whether the optional Server Members intent is switched on."""
        flags = self.application_flags
        return flags.gateway_guild_members or flags.gateway_guild_members_limited

    @property
    def may_read_messages(self) -> bool:
        """Whether the Message Content intent is switched on."""
        flags = self.application_flags
        return flags.gateway_message_content or flags.gateway_message_content_limited

    async def setup_hook(self) -> None:
        """Asking for an intent that is off is fatal, and only the log-in says which are on.

        Added this late, it also leaves discord.py's list of every member switched off.
        """
        self._connection._intents = _INTENTS | discord.Intents(
            members=self.may_hear_members, message_content=self.may_read_messages
        )

    def dispatch(self, event: str, /, *args: Any, **kwargs: Any) -> None:
        """Unlike an `on_` handler, the listener sees the cache just as the event left it."""
        if self._listener:
            self._listener(event, args)

    def split_into(self, shards: int) -> None:
        self.shard_count = self._connection.shard_count = shards

    def conversation(self, address: Address) -> discord.PartialMessageable:
        """Enough to post and read there, with no look-up."""
        guild_id = int(address.space) if address.space else None
        return self.get_partial_messageable(int(address.channel), guild_id=guild_id)

    def _get_state(self, **options: Any) -> _State:
        """The cache of `discord.AutoShardedClient`, without its way of holding sockets."""
        return _State(
            dispatch=self.dispatch,
            handlers=self._handlers,
            hooks=self._hooks,
            http=self.http,
            **options,
        )


async def log_in(token: str, api_url: str | None, listener: Listener | None = None) -> Client:
    """The caller closes the client. Raises `Misconfigured` or `LookupFailed`."""
    token = token.strip().removeprefix("Bot ")
    if not re.fullmatch(r"[!-~]+", token):
        raise Misconfigured(BAD_TOKEN)
    _configure_library(api_url)
    client = Client(listener)
    try:
        async with lookup_errors():
            await client.login(token)
    except BaseException:
        await client.close()
        raise
    return client


def _configure_library(api_url: str | None) -> None:
    """discord.py has these settings only for the whole process."""
    Route.BASE = (api_url or _DISCORD_API_URL).rstrip("/")
    # Below this level it logs whole events, and URLs that hold tokens.
    logging.getLogger("discord").setLevel(logging.WARNING)
    discord.VoiceClient.warn_nacl = False
    discord.VoiceClient.warn_dave = False
