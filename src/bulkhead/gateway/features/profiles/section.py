"""Applies a tenant file's profiles and teams. A team is a profile whose members answer for it."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace

from bulkhead.gateway.base.refusal import Refusal
from bulkhead.gateway.base.toml_file import blaming
from bulkhead.gateway.db.queries.audit import OPERATOR
from bulkhead.gateway.db.stores import TenantStore
from bulkhead.gateway.features.profiles.team_section import check_no_cycle
from bulkhead.gateway.features.tools.section import check_new_rules
from bulkhead.gateway.operations.tenant_file.model import ProfileSection, TeamSection
from bulkhead.gateway.services.routes.finding import find_profile
from bulkhead.routing.bindings import Profile
from bulkhead.routing.ids import ProfileId


@dataclass(frozen=True, slots=True)
class ProfileChanges:
    store: TenantStore
    plan: list[str]
    built_in_tools: Collection[str]
    _named: dict[str, Profile] = field(default_factory=dict)
    """Those of the file, as they were before it."""
    _teams: set[str] = field(default_factory=set)

    def announce(self, name: str, *, is_team: bool) -> None:
        """Call for each first, since one may name another that comes later."""
        if name in self._named:
            raise Refusal(f"`{name}` is in the file twice")
        stored = self.store.profiles.named(name)
        if stored and (stored.team is not None) != is_team:
            raise Refusal(f"`{name}` is the name of a {'profile' if is_team else 'team'}")
        self._named[name] = stored or self.store.profiles.draft(name)
        if is_team:
            self._teams.add(name)

    def profile(self, name: str, section: ProfileSection) -> None:
        old = self._named[name]
        check_new_rules(
            section.tools or {}, old.tools, self.store.tool_servers.all(), self.built_in_tools
        )
        if name in (section.consults or ()):
            raise Refusal("a profile cannot consult itself")
        offered, approvers, consults = section.offered_to, section.approvers, section.consults
        new = replace(
            old,
            persona=_given(section.persona, old.persona) or "",
            model=_given(section.model, old.model),
            fallback_model=_given(section.fallback_model, old.fallback_model),
            offered_to=old.offered_to if offered is None else frozenset(offered),
            tools=old.tools if section.tools is None else section.tools,
            approvers=old.approvers if approvers is None else frozenset(approvers),
            consults=old.consults if consults is None else tuple(map(self._single, consults)),
        )
        if not new.persona:
            raise Refusal("a new profile needs a `persona`")
        changed = [f for f in ProfileSection.model_fields if getattr(new, f) != getattr(old, f)]
        self._save(old, new, "profile", ", ".join(changed))

    def team(self, name: str, section: TeamSection) -> None:
        old, offered = self._named[name], section.offered_to
        members = [section.coordinator, *section.workers, *(s.profile for s in section.stages)]
        if name in members:
            raise Refusal(f"there is a cycle: `{name}` is a member of itself")
        new = replace(
            old,
            persona=section.describe(),
            team=section.team(self._single),
            offered_to=old.offered_to if offered is None else frozenset(offered),
        )
        self._save(old, new, "team", new.persona)

    def stand_in_for_failed(self) -> None:
        """In a file that has failed, so that what refers to these is not blamed as well."""
        for name, draft in self._named.items():
            if self.store.profiles.named(name) is None:
                self.store.profiles.save(draft, by=OPERATOR)

    def check_teams(self) -> None:
        """Stored ones too, since a new consult between members can close a cycle."""
        profiles = {profile.id: profile for profile in self.store.profiles.all()}
        for profile in profiles.values():
            if profile.team:
                with blaming(f"teams.{profile.name}"):
                    check_no_cycle(profile.team, profiles)

    def _single(self, name: str) -> ProfileId:
        profile = self._named.get(name) or find_profile(self.store, name)
        if profile.team or name in self._teams:
            raise Refusal(f"`{name}` is a team, and only a profile can be consulted or be a member")
        return profile.id

    def _save(self, old: Profile, new: Profile, kind: str, change: str) -> None:
        if new != old:
            self.store.profiles.save(new, by=OPERATOR)
            line = f"~ {kind} {new.name}: {change}" if old.version else f"+ {kind} {new.name}"
            self.plan.append(line)


def _given(written: str | None, old: str | None) -> str | None:
    """Left out, it stays. Written empty, it is cleared."""
    is_same = written is None or (old and written == old.strip())
    return old if is_same else written or None
