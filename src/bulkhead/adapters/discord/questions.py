"""The questions of `bulkhead init` that connect Discord."""

import asyncio
from collections.abc import Collection

from bulkhead.adapters.discord import setup
from bulkhead.adapters.discord.settings import DiscordSettings
from bulkhead.adapters.errors import PlatformError
from bulkhead.adapters.spec import Found, Terminal, reveal
from bulkhead.routing.ids import RoleId
from bulkhead.routing.places import Space


def connect(
    settings: DiscordSettings, terminal: Terminal, enrolled: Collection[Space]
) -> list[Found]:
    if not terminal.confirm("Connect a Discord server?", default=True):
        return []
    token = reveal(settings.discord_token)
    if not token:
        terminal.say(
            "1. Make an application at https://discord.com/developers/applications\n"
            "2. Under Bot, switch on Message Content Intent, reset the token and copy it."
        )
    while True:
        token = token or terminal.ask_secret("Bot token")
        try:
            servers = _invite(terminal, token, settings.discord_api_url)
            return [
                Found(
                    server.space,
                    server.name,
                    () if server.space in enrolled else _staff(terminal, server),
                )
                for server in _chosen(terminal, servers)
            ]
        except PlatformError as error:
            terminal.say(str(error))
        if not terminal.confirm("Try again?", default=True):
            return []
        token = ""


def _invite(terminal: Terminal, token: str, api_url: str | None) -> tuple[setup.Server, ...]:
    application = asyncio.run(setup.inspect(token, api_url))
    terminal.save("DISCORD_TOKEN", token)
    terminal.say(
        f"This link invites {application.name} to a server:\n\n{application.invite_link}\n"
    )
    while not terminal.all_pass(asyncio.run(setup.diagnose(token, api_url))):
        if not terminal.confirm("When that is done, look again?", default=True):
            return ()
    return asyncio.run(setup.inspect(token, api_url)).servers


def _chosen(terminal: Terminal, servers: tuple[setup.Server, ...]) -> list[setup.Server]:
    if len(servers) <= 1:
        return list(servers)
    chosen = terminal.ask_for_some("Which servers are yours?", [server.name for server in servers])
    return [servers[position] for position in chosen]


def _staff(terminal: Terminal, server: setup.Server) -> tuple[RoleId, ...]:
    terminal.say(
        "Staff approve tool calls and save the team's memories. Anybody else is an outsider.\n"
        "In a private server choose @everyone. If you choose none, only its admins are staff."
    )
    chosen = terminal.ask_for_some(
        f"Which roles are staff in {server.name}?", list(server.roles.values())
    )
    roles = list(server.roles)
    return tuple(roles[position] for position in chosen)
