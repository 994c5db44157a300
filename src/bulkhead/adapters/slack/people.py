"""Who somebody is in the workspace. Events and commands carry an id and nothing more."""

from functools import partial

from bulkhead.adapters.slack.cache import Cache
from bulkhead.adapters.slack.wire import Json
from bulkhead.adapters.slack.workspace import Workspace
from bulkhead.routing.envelopes import Speaker, Standing
from bulkhead.routing.ids import RoleId, UserId
from bulkhead.routing.places import Space

_ADMIN_FLAGS = ("is_admin", "is_owner", "is_primary_owner")
_NO_SUCH_USER = ("user_not_found", "user_not_visible")
_NO_GROUPS = ("missing_scope", "plan_upgrade_required", "paid_teams_only")

Groups = dict[RoleId, frozenset[UserId]]


class People:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._known: Cache[Speaker | None] = Cache()
        self._groups: Cache[Groups] = Cache()

    async def identify(self, space: Space, user: UserId, *, fresh: bool) -> Speaker:
        fetch = partial(self._fetch, space, user)
        speaker = await self._known.get((space, user), fetch, fresh=fresh)
        return speaker or Speaker(id=user, name=user, standing=Standing.SUSPENDED)

    async def groups_of(self, space: Space, user: UserId) -> frozenset[RoleId]:
        """Slack lists groups only some 20 times a minute, so they are never asked for afresh."""
        groups = await self._groups.get(space, self._fetch_groups)
        return frozenset(group for group, users in groups.items() if user in users)

    def forget(self, space: Space, user: UserId) -> None:
        self._known.forget((space, user))

    def forget_groups(self, space: Space) -> None:
        self._groups.forget(space)

    def clear(self) -> None:
        self._known.clear()
        self._groups.clear()

    async def _fetch(self, space: Space, user: UserId) -> Speaker | None:
        if space != (await self._workspace.installation()).space:
            return None
        answer = await self._workspace.api.look_up("users.info", user=user, absent=_NO_SUCH_USER)
        return read_speaker(answer["user"], space, user) if answer else None

    async def _fetch_groups(self) -> Groups:
        answer = await self._workspace.api.look_up(
            "usergroups.list", include_users=True, absent=_NO_GROUPS
        )
        groups = answer.get("usergroups", ())
        return {RoleId(group["id"]): frozenset(group.get("users", ())) for group in groups}


def read_speaker(info: Json, space: Space, user: UserId) -> Speaker:
    profile, standing = info.get("profile") or {}, _standing(info, space)
    return Speaker(
        id=user,
        name=profile.get("display_name") or profile.get("real_name") or info.get("name") or user,
        standing=standing,
        # An outsider may be an admin at home.
        is_platform_admin=standing is Standing.MEMBER and any(map(info.get, _ADMIN_FLAGS)),
        zone=info.get("tz"),
    )


def _standing(info: Json, space: Space) -> Standing:
    if info.get("deleted") or info.get("is_bot"):
        return Standing.SUSPENDED
    # On Enterprise Grid one person can belong to several workspaces.
    workspaces = [info.get("team_id"), *(info.get("enterprise_user") or {}).get("teams", ())]
    if info.get("is_stranger") or space.id not in workspaces:
        return Standing.EXTERNAL
    if info.get("is_restricted") or info.get("is_ultra_restricted"):
        return Standing.GUEST
    return Standing.MEMBER
