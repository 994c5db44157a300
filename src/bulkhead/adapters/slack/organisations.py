"""Enterprise Grid organisations that have installed the app as a whole.

One token opens every workspace that their admins add the app to. Each of those is still a space
of its own, with a grant that names the organisation and holds no token.
"""

from collections.abc import Collection
from dataclasses import replace
from datetime import UTC, datetime

from bulkhead.adapters.grants import Grant, Grants
from bulkhead.adapters.slack.api import DEAD_TOKEN, Api, Declined
from bulkhead.adapters.slack.wire import Json, channel_of, workspace_of
from bulkhead.routing.ids import Platform, SpaceId
from bulkhead.routing.places import Space
from bulkhead.routing.suspensions import Cause

_ACCESS_EVENTS = ("app_uninstalled", "tokens_revoked", "team_access_granted", "team_access_revoked")


def organisation_of(body: Json) -> Space | None:
    """The one whose installation a payload was sent to."""
    named = (body.get("authorizations") or [body])[0]
    kind = body.get("event", {}).get("type")
    is_whole = (
        named.get("is_enterprise_install") in (True, "true")  # A form has only text.
        or kind in ("team_access_granted", "team_access_revoked")
        or (kind in _ACCESS_EVENTS and not workspace_of(body))
    )
    organisation = named.get("enterprise_id") or (body.get("enterprise") or {}).get("id")
    return Space(Platform.SLACK, organisation) if is_whole and organisation else None


class Organisations:
    """What asks Slack raises `RateLimited`, `Declined` or `OutcomeUnknown`."""

    def __init__(self, api: Api, grants: Grants) -> None:
        self._api = api
        self._grants = grants

    async def install(self, grant: Grant) -> None:
        """Keep it, and the workspaces that have the app now in place of any that had it."""
        opened = await self._opened_by(grant)
        await self._grants.keep(grant)
        for space, name in opened.items():
            await self._keep_workspace(grant, space, name)
        for space in await self._grants.spaces(grant.installation.space) - opened.keys():
            if former := await self._grants.of(space):
                await self._grants.withdraw(former, Cause.UNINSTALLED)

    async def add(self, grant: Grant, workspaces: Collection[str]) -> None:
        """Slack is asked, since the event has no names and may be an old one sent again."""
        for space, name in (await self._opened_by(grant)).items():
            if space.id in workspaces:
                await self._keep_workspace(grant, space, name)

    async def still_opens(self, grant: Grant) -> bool:
        try:
            opened = await self._opened_by(grant)
        except Declined as error:
            if error.code in (*DEAD_TOKEN, "invalid_auth"):
                return False
            raise
        return grant.installation.is_organisations_own or grant.installation.space in opened

    async def addressees(self, organisation: Space, body: Json) -> list[str]:
        """Slack names no workspace here, and in Slack Connect the outer team may be a stranger."""
        ours = [space.id for space in await self._grants.spaces(organisation)]
        if "event" in body and not channel_of(body):
            return list(ours)  # People and files belong to the whole organisation.
        named = (
            workspace_of(body),
            body.get("context_team_id"),
            (body.get("view") or {}).get("team_id"),
            (body.get("user") or {}).get("team_id"),
        )
        return [workspace for workspace in named if workspace and workspace in ours][:1]

    async def _keep_workspace(self, organisations: Grant, space: Space, name: str) -> None:
        installation = replace(organisations.installation, space=space, name=name)
        await self._grants.keep(Grant(installation, "", datetime.now(UTC)))

    async def _opened_by(self, grant: Grant) -> dict[Space, str]:
        """The workspaces, with their names."""
        api, found, cursor = self._api.with_token(grant.token), {}, ""
        while True:
            page = await api.submit("auth.teams.list", cursor=cursor or None)
            for team in page.get("teams", ()):
                found[Space(Platform.SLACK, SpaceId(team["id"]))] = team.get("name") or ""
            if not (cursor := page.get("response_metadata", {}).get("next_cursor", "")):
                return found
