"""What `bulkhead init` and `bulkhead doctor` need from Slack."""

import json
from urllib.parse import quote

from bulkhead.adapters.commands import ROOT
from bulkhead.adapters.errors import LookupFailed, Misconfigured, PlatformError
from bulkhead.adapters.protocol import Check
from bulkhead.adapters.slack import scopes
from bulkhead.adapters.slack.api import Api
from bulkhead.adapters.slack.installation import Installation
from bulkhead.adapters.slack.tokens import authenticate, socket_url
from bulkhead.adapters.slack.wire import Json
from bulkhead.routing.places import Space

_EVENTS = (
    "app_mention",
    "app_uninstalled",
    "channel_archive",
    "channel_deleted",
    "channel_id_changed",
    "channel_shared",
    "channel_unarchive",
    "channel_unshared",
    "group_archive",
    "group_deleted",
    "group_unarchive",
    "member_joined_channel",
    "message.channels",
    "message.groups",
    "message.im",
    "message.mpim",
    "subteam_members_changed",
    "tokens_revoked",
    "user_change",
)


def manifest() -> Json:
    command = {
        "command": f"/{ROOT}",
        "description": "Set up and inspect the assistant here",
        "usage_hint": "help",
        # Channels and people then arrive as ids.
        "should_escape": True,
    }
    return {
        "display_information": {
            "name": "Bulkhead",
            "description": "Assistants for many teams, with walls between what they know.",
        },
        "features": {
            "app_home": {"messages_tab_enabled": True, "messages_tab_read_only_enabled": False},
            "bot_user": {"display_name": ROOT, "always_online": True},
            "slash_commands": [command],
        },
        "oauth_config": {"scopes": {"bot": sorted([*scopes.REQUIRED, *scopes.OPTIONAL])}},
        "settings": {
            "event_subscriptions": {"bot_events": list(_EVENTS)},
            "interactivity": {"is_enabled": True},
            "org_deploy_enabled": False,
            "socket_mode_enabled": True,
            "token_rotation_enabled": False,
        },
    }


def manifest_link() -> str:
    """Opens Slack's page for a new app, with the manifest filled in."""
    packed = quote(json.dumps(manifest(), separators=(",", ":")), safe="")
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


async def diagnose(bot_token: str, app_token: str, api_url: str | None = None) -> list[Check]:
    api = Api(bot_token, api_url)
    return [*await _check_bot_token(api), await _check_app_token(api, app_token)]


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


async def _check_app_token(api: Api, app_token: str) -> Check:
    try:
        await socket_url(api, app_token)
    except PlatformError as error:
        return Check("Slack app token", False, _mend(error))
    return Check("Slack app token", True, "can open a Socket Mode connection")


def _mend(error: PlatformError) -> str:
    if isinstance(error, Misconfigured):
        return str(error)
    return f"Slack did not answer ({error}): check the network and SLACK_API_URL, then try again."
