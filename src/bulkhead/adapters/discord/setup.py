"""What `bulkhead init` and `bulkhead doctor` ask Discord. Neither opens a gateway session."""

from collections.abc import Mapping
from dataclasses import dataclass

import discord

from bulkhead.adapters.discord.addresses import space_of
from bulkhead.adapters.discord.client import MENTIONS_ONLY, Client, log_in
from bulkhead.adapters.discord.failures import lookup_errors
from bulkhead.adapters.discord.permissions import NEEDED
from bulkhead.adapters.errors import LookupFailed, Misconfigured
from bulkhead.adapters.protocol import Check
from bulkhead.routing.ids import RoleId
from bulkhead.routing.places import Space


@dataclass(frozen=True, slots=True)
class Server:
    space: Space
    name: str
    roles: Mapping[RoleId, str]
    """Those that could mark staff, highest first and so `@everyone` last. None is a bot's own."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Application:
    name: str
    invite_link: str
    servers: tuple[Server, ...]
    reads_messages: bool
    """Whether the Message Content intent is on."""
    hears_members: bool
    """Whether the Server Members intent is on."""
    has_interactions_endpoint: bool
    """If so, Discord sends commands there and not to us."""


async def inspect(token: str, api_url: str | None = None) -> Application:
    """Raises `Misconfigured` for a bad token, and `LookupFailed` if Discord does not answer."""
    client = await log_in(token, api_url)
    try:
        servers = await _servers(client)
    finally:
        await client.close()
    about = client.application
    assert about is not None
    return Application(
        name=about.name,
        invite_link=discord.utils.oauth_url(about.id, permissions=NEEDED),
        servers=servers,
        reads_messages=client.may_read_messages,
        hears_members=client.may_hear_members,
        has_interactions_endpoint=bool(about.interactions_endpoint_url),
    )


async def diagnose(token: str, api_url: str | None = None) -> list[Check]:
    try:
        application = await inspect(token, api_url)
    except Misconfigured as error:
        return [Check("Discord token", False, str(error))]
    except LookupFailed as error:
        mend = "Check the network, and DISCORD_API_URL if it is set."
        return [Check("Discord token", False, f"{error}. {mend}")]
    return [
        Check("Discord token", True, f"Belongs to {application.name}."),
        _check_intents(application),
        _check_commands(application),
        _check_servers(application),
    ]


async def _servers(client: Client) -> tuple[Server, ...]:
    async with lookup_errors():
        guilds = [guild async for guild in client.fetch_guilds(limit=None, with_counts=False)]
    return tuple([await _server(guild) for guild in guilds])


async def _server(guild: discord.Guild) -> Server:
    async with lookup_errors():
        roles = await guild.fetch_roles()
    named = {
        RoleId(str(role.id)): role.name
        for role in sorted(roles, reverse=True)
        if not role.is_bot_managed()
    }
    return Server(space_of(guild.id), guild.name, named)


def _check_intents(application: Application) -> Check:
    if not application.reads_messages:
        return Check("Discord intents", True, MENTIONS_ONLY, is_warning=True)
    if application.hears_members:
        return Check("Discord intents", True, "Message Content and Server Members are on.")
    loss = "Without Server Members, someone who leaves is noticed only when next looked up."
    return Check("Discord intents", True, f"Message Content is on. {loss}")


def _check_commands(application: Application) -> Check:
    if not application.has_interactions_endpoint:
        return Check("Discord commands", True, "Discord sends them over the bot's connection.")
    mend = (
        "Discord sends them elsewhere: in the Developer Portal open General Information, "
        "and clear Interactions Endpoint URL."
    )
    return Check("Discord commands", False, mend)


def _check_servers(application: Application) -> Check:
    if not application.servers:
        mend = f"The bot is in no server. Invite it: {application.invite_link}"
        return Check("Discord servers", False, mend)
    names = ", ".join(f"{server.name} ({server.space})" for server in application.servers)
    return Check("Discord servers", True, names)
