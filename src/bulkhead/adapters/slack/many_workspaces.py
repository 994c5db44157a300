"""Every workspace that has installed the app. What befalls one leaves the others alone."""

from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial

import structlog
from cachetools import LRUCache

from bulkhead.adapters.changes import SpaceChanged
from bulkhead.adapters.errors import LookupFailed, Misconfigured, PlatformError, TokenRefused
from bulkhead.adapters.grants import Grant, Grants
from bulkhead.adapters.protocol import Receiver
from bulkhead.adapters.slack import scopes
from bulkhead.adapters.slack.api import DEAD_TOKEN, Api, Declined, as_failed_look_up
from bulkhead.adapters.slack.cache import Cache
from bulkhead.adapters.slack.guests import Directory
from bulkhead.adapters.slack.organisations import Organisations, organisation_of
from bulkhead.adapters.slack.rotation import Rotation
from bulkhead.adapters.slack.settings import SlackApp
from bulkhead.adapters.slack.tokens import authenticate
from bulkhead.adapters.slack.wire import Json, channel_of, workspace_of
from bulkhead.adapters.slack.workspace import Workspace
from bulkhead.adapters.slack.workspaces import Client
from bulkhead.routing.ids import Platform, SpaceId
from bulkhead.routing.places import Space
from bulkhead.routing.suspensions import Cause

log = structlog.get_logger()

CLIENTS_KEPT = 2_000
"""Each for a minute, with all that it has looked up. Any other is made again from its grant."""


class ManyWorkspaces:
    def __init__(self, api: Api, app: SlackApp, grants: Grants) -> None:
        self._api = api
        self._grants = grants
        self._rotation = Rotation(api, app, grants)
        self._organisations = Organisations(api, grants)
        self._app_level = api.with_token(app.authorizations_token or app.app_token)
        self._clients: Cache[Client | None] = Cache(CLIENTS_KEPT)
        self._directories: LRUCache[Space, Directory] = LRUCache(CLIENTS_KEPT)
        self._bot_token = app.bot_token
        self._configured: Grant | None = None

    async def prepare(self) -> None:
        """No workspace's token is needed to connect."""

    async def is_ready(self) -> bool:
        return True

    async def spaces(self) -> set[Space]:
        configured = await self._configured_grant()
        granted = await self._grants.spaces()
        return granted | {configured.installation.space} if configured else granted

    async def find(self, workspace: str | None) -> Client | None:
        if not workspace:
            return None
        space = Space(Platform.SLACK, SpaceId(workspace))
        return await self._clients.get(space, partial(self._open, space))

    async def recipients(self, body: Json) -> list[Client]:
        workspaces = await addressees(self._app_level, self._organisations, body)
        found = [await self.find(workspace) for workspace in workspaces]
        return [client for client in found if client]

    async def keep(self, grant: Grant) -> None:
        if grant.installation.is_organisations_own:
            await self._organisations.install(grant)
            self.clear()
        else:
            await self._grants.keep(grant)
            self._clients.forget(grant.installation.space)

    async def lose(self, change: SpaceChanged, body: Json, receiver: Receiver) -> None:
        grant = await self._grant_of(change.space)
        if grant is None or change.lost is None:
            return
        # It may concern an installation of the workspace's own, which its organisation's replaced.
        is_in_doubt = _may_be_older(body, grant) or grant.installation.organisation
        if not (is_in_doubt and await self._still_works(grant)):
            await self._withdraw(grant, change.lost)

    async def follow_organisation(self, body: Json) -> bool:
        if (organisation := organisation_of(body)) is None:
            return False
        if (grant := await self._rotation.current(organisation)) is None:
            return True
        match event := body["event"]:
            case {"type": "team_access_granted"}:
                await self._organisations.add(grant, event["team_ids"])
            case {"type": "team_access_revoked"}:
                for workspace in event["team_ids"]:
                    await self._lose_access(Space(Platform.SLACK, workspace), grant, body)
            case {"type": "app_uninstalled"}:
                await self._lose_access(organisation, grant, body)
            case {"type": "tokens_revoked", "tokens": {"bot": [_, *_]}}:
                await self._lose_access(organisation, grant, body, Cause.TOKEN_REVOKED)
        return True

    async def _lose_access(
        self, space: Space, organisations: Grant, body: Json, cause: Cause = Cause.UNINSTALLED
    ) -> None:
        grant = await self._grant_of(space)
        if grant is None or grant.installation.organisation != organisations.installation.space:
            return
        if not (_may_be_older(body, grant) and await self._still_works(grant)):
            await self._withdraw(grant, cause)

    def clear(self) -> None:
        self._clients.clear()

    async def _open(self, space: Space) -> Client | None:
        grant = await self._grant_of(space)
        if grant is None or grant.installation.is_organisations_own:
            return None
        api = self._api.with_token(grant.token)
        if grant.installation.organisation:
            # Some methods need it with such a token, and the others ignore it.
            api.client.default_params["team_id"] = space.id
        api.on_refused_token = partial(self._on_refused_token, space)
        directory = self._directories.setdefault(space, Directory())
        return Client(Workspace(api, grant.installation), directory)

    async def _grant_of(self, space: Space) -> Grant | None:
        """With the token to use now."""
        if grant := await self._rotation.current(space):
            organisation = grant.installation.organisation
            if organisation is None or organisation == space:
                return grant
            shared = await self._rotation.current(organisation)
            return replace(grant, token=shared.token) if shared else None
        configured = await self._configured_grant()
        return configured if configured and configured.installation.space == space else None

    async def _configured_grant(self) -> Grant | None:
        """That of SLACK_BOT_TOKEN. Only Slack can say whose it is."""
        if (token := self._bot_token) and self._configured is None:
            try:
                installation = await authenticate(self._api.with_token(token))
                scopes.require(installation)
                self._configured = Grant(installation, token, datetime.now(UTC))
            except Misconfigured as error:
                log.error(str(error), platform=Platform.SLACK)
                self._bot_token = ""
            except PlatformError as error:
                raise as_failed_look_up(error) from None
        return self._configured

    async def _on_refused_token(self, space: Space, token: str, code: str) -> str | None:
        with suppress(LookupFailed):
            grant = await self._grant_of(space)
            if grant and grant.token != token:
                self._clients.forget(space)
                return grant.token  # Another process has renewed it, or taken in a new one.
            if grant and code in DEAD_TOKEN:
                holder = await self._grant_of(grant.installation.organisation or space)
                if holder and holder.token == token:
                    await self._withdraw(holder, Cause.TOKEN_REVOKED)
        return None

    async def _still_works(self, grant: Grant) -> bool:
        if grant.installation.organisation:
            return await self._organisations.still_opens(grant)
        try:
            await authenticate(self._api.with_token(grant.token))
        except TokenRefused:
            return False
        return True

    async def _withdraw(self, grant: Grant, cause: Cause) -> None:
        space = grant.installation.space
        await self._grants.withdraw(grant, cause)
        if self._configured and self._configured.installation.space == space:
            self._bot_token, self._configured = "", None
        if grant.installation.is_organisations_own:
            self.clear()
        self._clients.forget(space)
        log.warning("slack_installation_lost", space=str(space), cause=cause)


def _may_be_older(body: Json, grant: Grant) -> bool:
    """Slack may send an event again after the app has been installed anew."""
    return bool(body.get("event_time", 0) <= grant.given_at.timestamp())


async def addressees(app_level: Api, organisations: Organisations, body: Json) -> list[str]:
    """Workspaces' ids. Raises `RateLimited`, `OutcomeUnknown` or `LookupFailed`.

    When several in one shared channel have the app, Slack sends one event and names any one.
    """
    found: set[str | None] = set()
    if organisation := organisation_of(body):
        found.update(await organisations.addressees(organisation, body))
    else:
        found.add(workspace_of(body))
    if _may_concern_others(body):
        found |= await _all_that_see(app_level, body["event_context"])
    return sorted(filter(None, found))


def _may_concern_others(body: Json) -> bool:
    if not (body.get("is_ext_shared_channel") and body.get("event_context") and channel_of(body)):
        return False
    event = body["event"]
    return not (event.get("message") or event).get("bot_id")


async def _all_that_see(app_level: Api, event_context: str) -> set[str]:
    found: set[str] = set()
    cursor = None
    while app_level.client.token:
        try:
            page = await app_level.call(
                "apps.event.authorizations.list", event_context=event_context, cursor=cursor
            )
        except Declined as error:
            log.warning("slack_authorizations_not_listed", error=str(error))
            break
        listed = page.get("authorizations", ())
        found |= {each["team_id"] for each in listed if each.get("is_bot") and each.get("team_id")}
        if not (cursor := page.get("response_metadata", {}).get("next_cursor")):
            break
    return found
