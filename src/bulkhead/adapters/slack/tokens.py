"""Tries the two tokens, and says how to mend one that Slack turns down.

Trouble that may pass is raised as `RateLimited` or `OutcomeUnknown`.
"""

import re

from bulkhead.adapters.errors import Misconfigured, OutcomeUnknown, TokenRefused
from bulkhead.adapters.grants import Installation
from bulkhead.adapters.slack.api import Api, Declined
from bulkhead.routing.ids import Platform, SpaceId, UserId
from bulkhead.routing.places import Space

_TOKEN = re.compile(r"[!-~]+")
_BAD_TOKEN = (
    "account_inactive",
    "invalid_auth",
    "missing_scope",
    "not_allowed_token_type",
    "not_authed",
    "token_expired",
    "token_revoked",
)
_MEND_BOT_TOKEN = (
    "SLACK_BOT_TOKEN does not work ({}): copy the Bot User OAuth Token (xoxb-...) from "
    "OAuth & Permissions at https://api.slack.com/apps."
)
_MEND_APP_TOKEN = (
    "SLACK_APP_TOKEN does not work ({}): turn on Socket Mode and make an App-Level Token "
    "(xapp-...) with connections:write under Basic Information at https://api.slack.com/apps. "
    "For events over HTTP, set SLACK_SIGNING_SECRET in its place."
)
_MEND_ORG_INSTALL = (
    "SLACK_BOT_TOKEN belongs to a whole Enterprise Grid organisation: use one workspace's token, "
    "or set SLACK_CLIENT_ID and install the app through /slack/install."
)


async def authenticate(api: Api) -> Installation:
    _check_shape(api.client.token or "", _MEND_BOT_TOKEN)
    try:
        answer = await api.request("auth.test")
    except Declined as error:
        raise _explained(error, _MEND_BOT_TOKEN) from None
    if not answer.get("bot_id"):
        raise Misconfigured(_MEND_BOT_TOKEN.format("not a bot's token"))
    if answer.get("is_enterprise_install"):
        raise Misconfigured(_MEND_ORG_INSTALL)
    scopes = answer.headers.get("X-OAuth-Scopes")
    return Installation(
        space=Space(Platform.SLACK, SpaceId(answer["team_id"])),
        bot_user=UserId(answer["user_id"]),
        name=answer.get("team", ""),
        scopes=None if scopes is None else frozenset(scopes.replace(",", " ").split()),
    )


async def socket_url(api: Api, app_token: str) -> str:
    """Good for one connection. Asking for it takes no events from a running gateway."""
    app_token = app_token.strip()
    _check_shape(app_token, _MEND_APP_TOKEN)
    try:
        answer = await api.call("apps.connections.open", token=app_token)
    except Declined as error:
        raise _explained(error, _MEND_APP_TOKEN) from None
    return str(answer["url"])


def _check_shape(token: str, mend: str) -> None:
    """It goes into a header."""
    if not _TOKEN.fullmatch(token):
        raise Misconfigured(mend.format("it has stray characters" if token else "it is empty"))


def _explained(error: Declined, mend: str) -> Misconfigured | OutcomeUnknown:
    if error.code in _BAD_TOKEN:
        return TokenRefused(mend.format(error.code))
    return OutcomeUnknown(str(error))
