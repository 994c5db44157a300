"""The questions of `bulkhead init` that connect Slack."""

import asyncio
from dataclasses import replace

import typer

from bulkhead.adapters.errors import PlatformError
from bulkhead.adapters.slack import setup as slack
from bulkhead.adapters.slack.app import INSTALL_PATH, SlackApp
from bulkhead.gateway.base.settings import Settings, variable_of
from bulkhead.gateway.cli.questions import Found, all_pass, ask_secret, heading, save, unquoted
from bulkhead.gateway.cli.session import fail


def connect_slack(settings: Settings) -> list[Found]:
    heading("Slack")
    if not typer.confirm("Connect a Slack workspace?", default=True):
        return []
    app = settings.slack
    http, oauth = _choose_slack_modes(app)
    if not (app.bot_token and (app.signing_secret if http else app.app_token)):
        _explain_slack_app(app.public_url, http=http, oauth=oauth)
    while True:
        app = _ask_for_the_rest(app, http=http, oauth=oauth)
        try:
            if all_pass(asyncio.run(slack.diagnose(app))):
                space, name = asyncio.run(slack.workspace(app.bot_token, app.api_url))
                break
        except PlatformError as error:
            typer.echo(error)
        if not typer.confirm("Try again?", default=True):
            return []
        app = SlackApp(public_url=app.public_url, api_url=app.api_url)
    for field in ("bot_token", "app_token", "signing_secret", "client_id", "client_secret"):
        if value := getattr(app, field):
            save(variable_of(f"slack_{field}"), value)
    typer.echo(f"Connected to {name} ({space}).")
    if http:
        typer.echo("Once `bulkhead serve` runs, retry the Request URL under Event Subscriptions.")
    if oauth:
        typer.echo(f"Other workspaces install it at {app.public_url}{INSTALL_PATH}")
    return [Found(space, name)]


def _choose_slack_modes(app: SlackApp) -> tuple[bool, bool]:
    """Whether to use HTTP, and OAuth. Neither is offered without a public address."""
    if not app.public_url:
        return app.uses_http, app.uses_oauth
    http = app.uses_http or (
        not app.app_token
        and typer.confirm(f"Take events at {app.public_url}, and not over Socket Mode?")
    )
    return http, app.uses_oauth or typer.confirm("Let other workspaces install the app too?")


def _explain_slack_app(public_url: str | None, *, http: bool, oauth: bool) -> None:
    if (http or oauth) and not public_url:
        fail("Set BULKHEAD_PUBLIC_URL first: the app's manifest names the address.")
    link = slack.manifest_link(slack.manifest(public_url, http=http, oauth=oauth))
    socket = "make an app-level token with the scope connections:write"
    socket += " and the scope authorizations:read" if oauth else ""
    typer.echo(
        f"1. Make the app from Bulkhead's manifest:\n\n{link}\n\n"
        "2. Under Install App, install it and copy the bot token.\n"
        f"3. Under Basic Information, {'copy the signing secret' if http else socket}."
    )
    if oauth:
        typer.echo(
            "4. Copy the client id and secret from there too.\n"
            "5. Under Manage Distribution, activate public distribution."
        )


def _ask_for_the_rest(app: SlackApp, *, http: bool, oauth: bool) -> SlackApp:
    app = replace(app, bot_token=app.bot_token or ask_secret("Bot token (xoxb-…)"))
    if http:
        app = replace(app, signing_secret=app.signing_secret or ask_secret("Signing secret"))
    else:
        app = replace(app, app_token=app.app_token or ask_secret("App-level token (xapp-…)"))
    if oauth:
        app = replace(app, client_id=app.client_id or unquoted(typer.prompt("Client id")))
        app = replace(app, client_secret=app.client_secret or ask_secret("Client secret"))
    return app
