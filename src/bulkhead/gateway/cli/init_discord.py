"""The questions of `bulkhead init` that connect Discord."""

import asyncio
from collections.abc import Collection

import typer

from bulkhead.adapters.discord import setup as discord
from bulkhead.adapters.errors import PlatformError
from bulkhead.gateway.base.settings import Settings, reveal
from bulkhead.gateway.cli.questions import Found, all_pass, ask_for_some, ask_secret, heading, save
from bulkhead.routing.ids import RoleId
from bulkhead.routing.places import Space


def connect_discord(settings: Settings, enrolled: Collection[Space]) -> list[Found]:
    heading("Discord")
    if not typer.confirm("Connect a Discord server?", default=True):
        return []
    token = reveal(settings.discord_token)
    if not token:
        typer.echo(
            "1. Make an application at https://discord.com/developers/applications\n"
            "2. Under Bot, switch on Message Content Intent, reset the token and copy it."
        )
    while True:
        token = token or ask_secret("Bot token")
        try:
            servers = _invite(token, settings.discord_api_url)
            return [
                Found(server.space, server.name, () if server.space in enrolled else _staff(server))
                for server in _chosen(servers)
            ]
        except PlatformError as error:
            typer.echo(error)
        if not typer.confirm("Try again?", default=True):
            return []
        token = ""


def _invite(token: str, api_url: str | None) -> tuple[discord.Server, ...]:
    application = asyncio.run(discord.inspect(token, api_url))
    save("DISCORD_TOKEN", token)
    typer.echo(f"This link invites {application.name} to a server:\n\n{application.invite_link}\n")
    while not all_pass(asyncio.run(discord.diagnose(token, api_url))):
        if not typer.confirm("When that is done, look again?", default=True):
            return ()
    return asyncio.run(discord.inspect(token, api_url)).servers


def _chosen(servers: tuple[discord.Server, ...]) -> list[discord.Server]:
    if len(servers) <= 1:
        return list(servers)
    chosen = ask_for_some("Which servers are yours?", [server.name for server in servers])
    return [servers[position] for position in chosen]


def _staff(server: discord.Server) -> tuple[RoleId, ...]:
    typer.echo(
        "Staff approve tool calls and save the team's memories. Anybody else is an outsider.\n"
        "In a private server choose @everyone. If you choose none, only its admins are staff."
    )
    chosen = ask_for_some(f"Which roles are staff in {server.name}?", list(server.roles.values()))
    roles = list(server.roles)
    return tuple(roles[position] for position in chosen)
