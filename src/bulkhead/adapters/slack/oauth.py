"""Installs the app in a workspace, through Slack's OAuth."""

import secrets
from collections.abc import Awaitable, Callable
from datetime import UTC, datetime

import structlog
from cachetools import TTLCache
from yarl import URL

from bulkhead.adapters.errors import PlatformError
from bulkhead.adapters.slack import scopes
from bulkhead.adapters.slack.api import Api, Declined
from bulkhead.adapters.slack.app import CALLBACK_PATH, SlackApp
from bulkhead.adapters.slack.grants import Grant
from bulkhead.adapters.slack.installation import Installation
from bulkhead.adapters.slack.wire import Json
from bulkhead.routing.ids import Platform, SpaceId, UserId
from bulkhead.routing.places import Space

log = structlog.get_logger()

MINUTES = 10
_UNDER_WAY = 10_000


class NotInstalled(Exception):
    """Its text is for the person who tried."""


class Installer:
    def __init__(self, api: Api, app: SlackApp, keep: Callable[[Grant], Awaitable[None]]) -> None:
        self._api = api.with_token("")
        self._app = app
        self._keep = keep
        self._callback = f"{app.public_url}{CALLBACK_PATH}"
        # In memory, so that a stranger's visit writes nothing.
        self._begun: TTLCache[tuple[str, str], bool] = TTLCache(_UNDER_WAY, MINUTES * 60)

    def begin(self) -> tuple[str, str]:
        """Where to send a browser, and the secret by which to know it again."""
        state, browser = secrets.token_urlsafe(24), secrets.token_urlsafe(24)
        self._begun[state, browser] = True
        consent = URL(self._api.client.base_url).with_path("/oauth/v2/authorize")
        query = {
            "client_id": self._app.client_id,
            "scope": ",".join(scopes.ALL),
            "redirect_uri": self._callback,
            "state": state,
        }
        return str(consent.with_query(query)), browser

    async def finish(self, *, state: str, browser: str, code: str) -> Installation:
        """Raises `NotInstalled`."""
        if not self._begun.pop((state, browser), False):
            raise NotInstalled("This link has been used or has expired, or is another browser's.")
        if not code:
            raise NotInstalled("The installation was cancelled.")
        try:
            grant = _read_grant(await self._exchange(code))
            await self._keep(grant)
        except PlatformError as error:
            log.warning("slack_not_installed", error=str(error))
            if isinstance(error, Declined):
                raise NotInstalled(f"Slack turned it down ({error.code}).") from None
            raise NotInstalled("It could not be completed just now.") from None
        log.info("slack_installed", space=str(grant.installation.space))
        return grant.installation

    async def _exchange(self, code: str) -> Json:
        return await self._api.post_form(
            "oauth.v2.access",
            client_id=self._app.client_id,
            client_secret=self._app.client_secret,
            code=code,
            redirect_uri=self._callback,
        )


def _read_grant(answer: Json) -> Grant:
    if answer.get("is_enterprise_install") or not answer.get("team"):
        raise NotInstalled(
            "Bulkhead cannot serve a whole Enterprise Grid organisation. Choose one workspace."
        )
    if answer.get("expires_in"):
        raise NotInstalled("The app has token rotation switched on, which Bulkhead cannot follow.")
    if not (answer.get("access_token") and answer.get("bot_user_id")):
        raise NotInstalled("Slack granted nothing to the app's bot.")
    installation = Installation(
        space=Space(Platform.SLACK, SpaceId(answer["team"]["id"])),
        bot_user=UserId(answer["bot_user_id"]),
        name=answer["team"].get("name") or "",
        scopes=frozenset(answer.get("scope", "").split(",")),
    )
    if missing := scopes.missing(installation, scopes.REQUIRED):
        raise NotInstalled(f"Bulkhead also needs these permissions: {', '.join(missing)}.")
    return Grant(installation, answer["access_token"], datetime.now(UTC))
