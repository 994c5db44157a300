"""Installs the app in a workspace or a Grid organisation, through Bolt's OAuth flow."""

import secrets
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from typing import Any

import structlog
from slack_bolt import BoltResponse
from slack_bolt.oauth.async_callback_options import (
    AsyncCallbackOptions,
    AsyncFailureArgs,
    AsyncSuccessArgs,
)
from slack_bolt.oauth.async_oauth_flow import AsyncOAuthFlow
from slack_bolt.oauth.async_oauth_settings import AsyncOAuthSettings
from slack_bolt.request.async_request import AsyncBoltRequest
from slack_sdk.oauth.installation_store import Installation as Granted
from slack_sdk.oauth.installation_store.async_installation_store import AsyncInstallationStore
from slack_sdk.oauth.state_store.async_state_store import AsyncOAuthStateStore
from yarl import URL

from bulkhead.adapters.errors import PlatformError
from bulkhead.adapters.grants import Grant, Grants, Installation
from bulkhead.adapters.slack import scopes
from bulkhead.adapters.slack.api import Api, Declined, LentClient
from bulkhead.adapters.slack.settings import CALLBACK_PATH, INSTALL_PATH, SlackApp
from bulkhead.routing.ids import Platform, SpaceId, UserId
from bulkhead.routing.places import Space

log = structlog.get_logger()

MINUTES = 10
COOKIE = "bulkhead-install"


class NotInstalled(Exception):
    """Its text is for the person who tried."""


class _StateStore(AsyncOAuthStateStore):
    def __init__(self, grants: Grants) -> None:
        self._grants = grants

    async def async_issue(self, *_args: Any, **_kwargs: Any) -> str:
        state = secrets.token_urlsafe(24)
        await self._grants.keep_state(state, timedelta(minutes=MINUTES))
        return state

    async def async_consume(self, state: str) -> bool:
        return await self._grants.take_state(state)


class _InstallationStore(AsyncInstallationStore):
    """Bolt only saves here. Grants are read when a payload is authorized or a call is made."""

    def __init__(self, keep: Callable[[Grant], Awaitable[None]]) -> None:
        self._keep = keep

    async def async_save(self, installation: Granted) -> None:
        await self._keep(_read_grant(installation))


class Installer:
    def __init__(
        self, api: Api, app: SlackApp, grants: Grants, keep: Callable[[Grant], Awaitable[None]]
    ) -> None:
        # Bolt takes whatever is left out from the environment, or keeps it in the home folder.
        settings = AsyncOAuthSettings(
            client_id=app.client_id,
            client_secret=app.client_secret,
            scopes=scopes.ALL,
            user_scopes=[],
            authorization_url=str(URL(api.client.base_url).with_path("/oauth/v2/authorize")),
            redirect_uri=f"{app.public_url}{CALLBACK_PATH}",
            redirect_uri_path=CALLBACK_PATH,
            install_path=INSTALL_PATH,
            install_page_rendering_enabled=False,
            installation_store=_InstallationStore(keep),
            state_store=_StateStore(grants),
            state_cookie_name=COOKIE,
            state_expiration_seconds=MINUTES * 60,
            callback_options=AsyncCallbackOptions(success=_on_success, failure=_on_failure),
        )
        self.flow = AsyncOAuthFlow(
            client=LentClient(api), logger=api.client.logger, settings=settings
        )

    async def begin(self) -> tuple[str, str]:
        """Where to send a browser, and what its `COOKIE` must hold. Raises `NotInstalled`."""
        with _in_plain_words():
            response = await self.flow.handle_installation(AsyncBoltRequest(body=""))
        return response.headers["location"][0], response.cookies()[0][COOKIE].value

    async def finish(self, query: str, cookie: str) -> Installation:
        """Given what the browser came back with. Raises `NotInstalled`."""
        request = AsyncBoltRequest(body="", query=query, headers={"cookie": f"{COOKIE}={cookie}"})
        with _in_plain_words():
            await self.flow.handle_callback(request)
        installed: Installation = request.context["installed"]
        log.info("slack_installed", space=str(installed.space))
        return installed


async def _on_success(args: AsyncSuccessArgs) -> BoltResponse:
    args.request.context["installed"] = _read_grant(args.installation).installation
    return BoltResponse(status=200)


async def _on_failure(args: AsyncFailureArgs) -> BoltResponse:
    if args.reason in ("invalid_browser", "invalid_state"):
        raise NotInstalled("This link has been used or has expired, or is another browser's.")
    raise NotInstalled("The installation was cancelled.")


@contextmanager
def _in_plain_words() -> Iterator[None]:
    try:
        yield
    except PlatformError as error:
        log.warning("slack_not_installed", error=str(error))
        if isinstance(error, Declined):
            raise NotInstalled(f"Slack turned it down ({error.code}).") from None
        raise NotInstalled("It could not be completed just now.") from None


def _read_grant(granted: Granted) -> Grant:
    is_whole = granted.is_enterprise_install
    owner = granted.enterprise_id if is_whole else granted.team_id
    if not (owner and granted.bot_token and granted.bot_user_id):
        raise NotInstalled("Slack granted nothing to the app's bot.")
    space = Space(Platform.SLACK, SpaceId(owner))
    installation = Installation(
        space=space,
        bot_user=UserId(granted.bot_user_id),
        name=(granted.enterprise_name if is_whole else granted.team_name) or "",
        scopes=frozenset(granted.bot_scopes or ()),
        organisation=space if is_whole else None,
    )
    if missing := scopes.missing(installation, scopes.REQUIRED):
        raise NotInstalled(f"Bulkhead also needs these permissions: {', '.join(missing)}.")
    return Grant(
        installation,
        granted.bot_token,
        datetime.now(UTC),
        granted.bot_refresh_token,
        granted.bot_token_expires_at,
    )
