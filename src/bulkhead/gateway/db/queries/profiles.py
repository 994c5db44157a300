"""Profiles. Every change is a new version, and old ones stay for the runs that used them."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from pydantic import TypeAdapter
from sqlalchemy import ColumnElement, Row, bindparam

from bulkhead.gateway.db import walled
from bulkhead.gateway.db.handle import TenantTopic, new_id, now
from bulkhead.gateway.db.queries.audit import Audit, AuditKind
from bulkhead.gateway.db.queries.policies import rules_of
from bulkhead.gateway.db.tables.tenant import profile_versions, profiles
from bulkhead.gateway.db.walled import listed
from bulkhead.routing.bindings import Agent, Profile
from bulkhead.routing.ids import ProfileId
from bulkhead.routing.places import Space
from bulkhead.routing.teams import Team

_CURRENT = profile_versions.c.version == profiles.c.version
_VERSIONS = (
    walled.select(profile_versions, profile_versions, profiles.c.name)
    .join(profiles)
    .where(*walled.conditions(profiles))
    .order_by(profiles.c.name)
)
_ONE = _VERSIONS.where(_CURRENT, profiles.c.id == bindparam("profile"))
_BY_ID = _VERSIONS.where(_CURRENT, profiles.c.id.in_(listed("ids")))
_TEAM = TypeAdapter[Team | None](Team | None)
_AGENT = TypeAdapter[Agent | None](Agent | None)


@dataclass(frozen=True, slots=True)
class ProfileVersion:
    profile: Profile
    made_by: str
    made_at: datetime


class Profiles(TenantTopic):
    def all(self) -> list[Profile]:
        return self._where(_CURRENT)

    def named(self, name: str) -> Profile | None:
        return next(iter(self._where(_CURRENT, profiles.c.name == name)), None)

    def get(self, profile: ProfileId) -> Profile:
        return _profile(self._db.run(_ONE, {"profile": profile}).one())

    def by_id(self, ids: Collection[ProfileId]) -> dict[ProfileId, Profile]:
        rows = self._db.run(_BY_ID, {"ids": list(ids)})
        return {profile.id: profile for profile in map(_profile, rows)}

    def as_of(self, profile: ProfileId, version: int) -> Profile:
        return self._where(profiles.c.id == profile, profile_versions.c.version == version)[0]

    def history(self, profile: ProfileId, *, through: int, limit: int) -> list[ProfileVersion]:
        """The newest first."""
        version = profile_versions.c.version
        query = _VERSIONS.where(profiles.c.id == profile, version <= through)
        rows = self._db.run(query.order_by(version.desc()).limit(limit))
        return [ProfileVersion(_profile(row), row.made_by, row.made_at) for row in rows]

    def colleagues(self, profile: ProfileId) -> dict[ProfileId, tuple[str, datetime]]:
        """Those that it consults or has as members, each with who arranged that and when."""
        query = self._db.select(profile_versions).where(profile_versions.c.profile_id == profile)
        since: dict[ProfileId, tuple[str, datetime]] = {}
        for row in self._db.run(query.order_by(profile_versions.c.version)):
            team = _TEAM.validate_python(row.team)
            named = team.members if team else row.consults or ()
            since = {other: since.get(other, (row.made_by, row.made_at)) for other in named}
        return since

    def draft(self, name: str) -> Profile:
        """A profile that does not exist until it is saved."""
        return Profile(id=ProfileId(new_id()), name=name, version=0, persona="")

    def save(self, profile: Profile, *, by: str) -> Profile:
        saved = replace(profile, version=profile.version + 1)
        self._db.upsert(profiles, id=saved.id, name=saved.name, version=saved.version)
        self._db.insert(
            profile_versions,
            profile_id=saved.id,
            version=saved.version,
            persona=saved.persona,
            model=saved.model,
            fallback_model=saved.fallback_model,
            offered_to=sorted(map(str, saved.offered_to)),
            tools=dict(saved.tools),
            approvers=sorted(saved.approvers),
            consults=list(saved.consults),
            team=_TEAM.dump_python(saved.team, mode="json"),
            agent=_AGENT.dump_python(saved.agent, mode="json"),
            made_by=by,
            made_at=now(),
        )
        Audit(self._db).record(
            AuditKind.ADMIN, "profile.save", profile=saved.id, version=saved.version
        )
        return saved

    def _where(self, *conditions: ColumnElement[Any]) -> list[Profile]:
        return [_profile(row) for row in self._db.run(_VERSIONS.where(*conditions))]


def _profile(row: Row[Any]) -> Profile:
    return Profile(
        id=row.profile_id,
        name=row.name,
        version=row.version,
        persona=row.persona,
        model=row.model,
        fallback_model=row.fallback_model,
        offered_to=frozenset(map(Space.parse, row.offered_to)),
        tools=rules_of(row.tools or {}),
        approvers=frozenset(row.approvers or ()),
        consults=tuple(row.consults or ()),
        team=_TEAM.validate_python(row.team),
        agent=_AGENT.validate_python(row.agent),
    )
