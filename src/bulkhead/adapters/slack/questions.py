"""The questions of `bulkhead init` that connect Slack."""

import asyncio
from dataclasses import replace

from bulkhead.adapters.errors import Misconfigured, PlatformError
from bulkhead.adapters.slack import setup
from bulkhead.adapters.slack.settings import INSTALL_PATH, SlackApp
from bulkhead.adapters.spec import Found, Terminal


def connect(app: SlackApp, terminal: Terminal) -> list[Found]:
    if not terminal.confirm("Connect a Slack workspace?", default=True):
        return []
    http, oauth = _choose_modes(terminal, app)
    if not (app.bot_token and (app.signing_secret if http else app.app_token)):
        _explain_app(terminal, app.public_url, http=http, oauth=oauth)
    while True:
        app = _ask_for_the_rest(terminal, app, http=http, oauth=oauth)
        try:
            if terminal.all_pass(asyncio.run(setup.diagnose(app))):
                space, name = asyncio.run(setup.workspace(app.bot_token, app.api_url))
                break
        except PlatformError as error:
            terminal.say(str(error))
        if not terminal.confirm("Try again?", default=True):
            return []
        app = SlackApp(public_url=app.public_url, api_url=app.api_url)
    for field in ("bot_token", "app_token", "signing_secret", "client_id", "client_secret"):
        if value := getattr(app, field):
            terminal.save(f"SLACK_{field.upper()}", value)
    terminal.say(f"Connected to {name} ({space}).")
    if http:
        terminal.say("Once `bulkhead serve` runs, retry the Request URL under Event Subscriptions.")
    if oauth:
        terminal.say(f"Other workspaces install it at {app.public_url}{INSTALL_PATH}")
    return [Found(space, name)]


def _choose_modes(terminal: Terminal, app: SlackApp) -> tuple[bool, bool]:
    """Whether to use HTTP, and OAuth. Neither is offered without a public address."""
    if not app.public_url:
        return app.uses_http, app.uses_oauth
    http = app.uses_http or (
        not app.app_token
        and terminal.confirm(
            f"Take events at {app.public_url}, and not over Socket Mode?", default=False
        )
    )
    return http, app.uses_oauth or terminal.confirm(
        "Let other workspaces install the app too?", default=False
    )


def _explain_app(terminal: Terminal, public_url: str | None, *, http: bool, oauth: bool) -> None:
    if (http or oauth) and not public_url:
        raise Misconfigured("Set BULKHEAD_PUBLIC_URL first: the app's manifest names the address.")
    link = setup.manifest_link(setup.manifest(public_url, http=http, oauth=oauth))
    socket = "make an app-level token with the scope connections:write"
    socket += " and the scope authorizations:read" if oauth else ""
    terminal.say(
        f"1. Make the app from Bulkhead's manifest:\n\n{link}\n\n"
        "2. Under Install App, install it and copy the bot token.\n"
        f"3. Under Basic Information, {'copy the signing secret' if http else socket}."
    )
    if oauth:
        terminal.say(
            "4. Copy the client id and secret from there too.\n"
            "5. Under Manage Distribution, activate public distribution."
        )


def _ask_for_the_rest(terminal: Terminal, app: SlackApp, *, http: bool, oauth: bool) -> SlackApp:
    app = replace(app, bot_token=app.bot_token or terminal.ask_secret("Bot token (xoxb-…)"))
    if http:
        app = replace(
            app, signing_secret=app.signing_secret or terminal.ask_secret("Signing secret")
        )
    else:
        app = replace(
            app, app_token=app.app_token or terminal.ask_secret("App-level token (xapp-…)")
        )
    if oauth:
        app = replace(app, client_id=app.client_id or terminal.ask("Client id"))
        app = replace(app, client_secret=app.client_secret or terminal.ask_secret("Client secret"))
    return app
