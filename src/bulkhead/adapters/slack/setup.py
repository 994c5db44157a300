"""What `bulkhead init` and `bulkhead doctor` need from Slack."""

import json
import re
from urllib.parse import quote

from bulkhead.adapters.commands import ROOT
from bulkhead.adapters.errors import LookupFailed, Misconfigured, PlatformError
from bulkhead.adapters.grants import Installation
from bulkhead.adapters.protocol import Check
from bulkhead.adapters.slack import scopes
from bulkhead.adapters.slack.api import Api
from bulkhead.adapters.slack.settings import CALLBACK_PATH, EVENTS_PATH, INSTALL_PATH, SlackApp
from bulkhead.adapters.slack.tokens import authenticate, socket_url
from bulkhead.adapters.slack.wire import Json
from bulkhead.routing.places import Space

_SIGNING_SECRET = re.compile(r"[0-9a-f]{32}")
_CLIENT_ID = re.compile(r"[0-9]+\.[0-9]+")
_WHERE = "from Basic Information at https://api.slack.com/apps."
_EVENTS = (
    "app_home_opened",
    "app_mention",
    "app_uninstalled",
    "channel_archive",
    "channel_deleted",
    "channel_id_changed",
    "channel_shared",
    "channel_unarchive",
    "channel_unshared",
    "file_deleted",
    "group_archive",
    "group_deleted",
    "group_unarchive",
    "member_joined_channel",
    "member_left_channel",
    "message.channels",
    "message.groups",
    "message.im",
    "message.mpim",
    "reaction_added",
    "reaction_removed",
    "subteam_members_changed",
    "tokens_revoked",
    "user_change",
)
_ORGANISATION_EVENTS = ("team_access_granted", "team_access_revoked")


def manifest(public_url: str | None = None, *, http: bool = False, oauth: bool = False) -> Json:
    """`http` and `oauth` need `public_url`."""
    events = f"{public_url}{EVENTS_PATH}"
    requests = {"request_url": events} if http else {}
    redirects = {"redirect_urls": [f"{public_url}{CALLBACK_PATH}"]} if oauth else {}
    subscribed = (*_EVENTS, *_ORGANISATION_EVENTS) if oauth else _EVENTS
    command = {
        "command": f"/{ROOT}",
        "description": "Set up and inspect the assistant here",
        "usage_hint": "help",
        # Channels and people then arrive as ids.
        "should_escape": True,
        **({"url": events} if http else {}),
    }
    return {
        "display_information": {
            "name": "Bulkhead",
            "description": "Assistants for many teams, with walls between what they know.",
        },
        "features": {
            "app_home": {
                "home_tab_enabled": True,
                "messages_tab_enabled": True,
                "messages_tab_read_only_enabled": False,
            },
            "bot_user": {"display_name": ROOT, "always_online": True},
            "slash_commands": [command],
        },
        "oauth_config": {"scopes": {"bot": scopes.ALL}, **redirects},
        "settings": {
            "event_subscriptions": {"bot_events": sorted(subscribed), **requests},
            "interactivity": {"is_enabled": True, **requests},
            "org_deploy_enabled": oauth,
            "socket_mode_enabled": not http,
            "token_rotation_enabled": False,
        },
    }


def manifest_link(described: Json) -> str:
    """Opens Slack's page for a new app, with the manifest filled in."""
    packed = quote(json.dumps(described, separators=(",", ":")), safe="")
    return f"https://api.slack.com/apps?new_app=1&manifest_json={packed}"


async def workspace(bot_token: str, api_url: str | None = None) -> tuple[Space, str]:
    """The token's workspace and its name. Raises `Misconfigured` or `LookupFailed`."""
    try:
        installation = await authenticate(Api(bot_token, api_url))
    except Misconfigured:
        raise
    except PlatformError as error:
        raise LookupFailed(_mend(error)) from None
    return installation.space, installation.name


async def diagnose(app: SlackApp) -> list[Check]:
    api = Api(app.bot_token, app.api_url)
    checks = await _check_bot_token(api) if app.bot_token or not app.uses_oauth else []
    checks.append(_check_http(app) if app.uses_http else await _check_app_token(api, app))
    return [*checks, *_check_oauth(app)] if app.uses_oauth else checks


async def _check_bot_token(api: Api) -> list[Check]:
    try:
        installation = await authenticate(api)
    except PlatformError as error:
        return [Check("Slack bot token", False, _mend(error))]
    found = f"installed in {installation.name} ({installation.space})"
    return [Check("Slack bot token", True, found), _check_scopes(installation)]


def _check_scopes(installation: Installation) -> Check:
    if installation.scopes is None:
        return Check("Slack scopes", True, "Slack did not list them, so they were not checked")
    if required := scopes.missing(installation, scopes.REQUIRED):
        return Check("Slack scopes", False, scopes.how_to_add(required))
    optional = scopes.missing(installation, scopes.OPTIONAL)
    losses = [f"without {scope}, {scopes.OPTIONAL[scope]}" for scope in optional]
    return Check("Slack scopes", True, "; ".join(["all that are needed", *losses]))


async def _check_app_token(api: Api, app: SlackApp) -> Check:
    try:
        await socket_url(api, app.app_token)
    except PlatformError as error:
        return Check("Slack app token", False, _mend(error))
    found = "can open a Socket Mode connection"
    if app.signing_secret:
        found += ", so SLACK_SIGNING_SECRET is not used. For HTTP, unset SLACK_APP_TOKEN"
    return Check("Slack app token", True, found, is_warning=bool(app.signing_secret))


def _check_http(app: SlackApp) -> Check:
    """Slack has no call that tries a signing secret."""
    subject, url = "Slack over HTTP", f"{app.public_url or 'https://YOUR-HOST'}{EVENTS_PATH}"
    if not _SIGNING_SECRET.fullmatch(app.signing_secret):
        mend = f"SLACK_SIGNING_SECRET does not look like one: copy the Signing Secret {_WHERE}"
        return Check(subject, True, mend, is_warning=True)
    if not url.startswith("https:"):
        return Check(subject, True, f"Slack needs https, and not {url}", is_warning=True)
    return Check(subject, True, f"the app's Request URL must be {url}; only Slack can try it")


def _check_oauth(app: SlackApp) -> list[Check]:
    subject, link = "Slack OAuth", f"{app.public_url}{INSTALL_PATH}"
    if problem := app.oauth_problem:
        return [Check(subject, False, problem)]
    if not _CLIENT_ID.fullmatch(app.client_id):
        return [Check(subject, False, f"SLACK_CLIENT_ID is not one: copy the Client ID {_WHERE}")]
    found = f"workspaces install at {link}, and return to {app.public_url}{CALLBACK_PATH}"
    warnings = [] if link.startswith("https:") else [f"Slack needs https, and not {link}"]
    if not (app.authorizations_token or app.app_token):
        warnings.append(
            "without SLACK_AUTHORIZATIONS_TOKEN, when two workspaces with the app share a "
            "channel, each message reaches only one of them"
        )
    return [
        Check(subject, True, found),
        *(Check(subject, True, warning, is_warning=True) for warning in warnings),
    ]


def _mend(error: PlatformError) -> str:
    if isinstance(error, Misconfigured):
        return str(error)
    return f"Slack did not answer ({error}): check the network and SLACK_API_URL, then try again."
