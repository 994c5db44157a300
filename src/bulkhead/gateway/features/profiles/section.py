"""The tenant file's profiles and teams. A team is a profile whose members answer for it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from pydantic import Field

from bulkhead.gateway.base import limits
from bulkhead.gateway.base.refusal import Refusal
from bulkhead.gateway.base.toml_file import blaming
from bulkhead.gateway.contracts.file_values import Name, WrittenAccount, WrittenSpace, listed
from bulkhead.gateway.contracts.sections import Applying, Dumping, FileModel, Section
from bulkhead.gateway.db.queries.audit import OPERATOR
from bulkhead.gateway.db.stores import TenantStore
from bulkhead.gateway.features.profiles.agent_section import AgentSection, written_agent
from bulkhead.gateway.features.profiles.team_section import TeamSection, check_no_cycle
from bulkhead.gateway.services.permissions.rules import Rules, check_new_rules
from bulkhead.gateway.services.resolution.names import clean_name
from bulkhead.gateway.services.routes.finding import find_profile
from bulkhead.routing.bindings import Profile
from bulkhead.routing.ids import ProfileId
from bulkhead.routing.teams import Team


class ProfileSection(FileModel):
    persona: str | None = Field(
        default=None,
        min_length=1,
        max_length=limits.PERSONA_CHARACTERS,
        description="How the assistant behaves. A new profile needs it.",
    )
    model: str | None = Field(
        default=None, description="A model string. Empty goes back to BULKHEAD_MODEL."
    )
    fallback_model: str | None = Field(
        default=None, description="The model to try when the first fails. Empty removes it."
    )
    offered_to: list[WrittenSpace] | None = Field(
        default=None, description="The spaces whose own admins may bind it."
    )
    tools: Rules | None = Field(
        default=None,
        description="A right for each tool's name, or for a pattern such as tracker_*.",
    )
    approvers: list[WrittenAccount] | None = Field(
        default=None, description="Who alone may approve its calls, each as SPACE/USER_ID."
    )
    consults: list[Name] | None = Field(
        default=None, description="The profiles that it may consult."
    )
    agent: AgentSection | None = Field(
        default=None, description="An agent of your own that answers for it. Empty removes it."
    )


class Assistants(FileModel):
    profiles: dict[str, ProfileSection] = Field(
        default={}, description="How each assistant behaves, by name."
    )
    teams: dict[str, TeamSection] = Field(
        default={}, description="Profiles that answer as one, by name."
    )


def _apply(applying: Applying, file: Assistants) -> None:
    faults = applying.faults
    changes = ProfileChanges(applying.store, applying)
    announced: dict[str, list[str]] = {"profiles": [], "teams": []}
    for kind, sections in (("profiles", file.profiles), ("teams", file.teams)):
        for written in sections:
            with faults.blaming(f"{kind}.{written}"):
                changes.announce(clean_name(written), is_team=kind == "teams")
                announced[kind].append(written)
    for written in announced["profiles"]:
        profile = file.profiles[written]
        with faults.blaming(f"profiles.{written}"):
            applying.check_enrolled(*profile.offered_to or [])
            applying.check_accounts(*profile.approvers or [])
            changes.profile(clean_name(written), profile)
    for written in announced["teams"]:
        team = file.teams[written]
        with faults.blaming(f"teams.{written}"):
            applying.check_enrolled(*team.offered_to or [])
            changes.team(clean_name(written), team)
    if faults.lines:
        changes.stand_in_for_failed()
    with faults.gathering():
        changes.check_teams()


@dataclass(frozen=True, slots=True)
class ProfileChanges:
    store: TenantStore
    applying: Applying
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
            section.tools or {},
            old.tools,
            self.store.tool_servers.all(),
            self.applying.built_in_tools,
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
            agent=old.agent if section.agent is None else section.agent.agent(),
        )
        if not new.persona:
            raise Refusal("a new profile needs a `persona`")
        changed = [f for f in ProfileSection.model_fields if getattr(new, f) != getattr(old, f)]
        if changed:
            self.store.profiles.save(new, by=OPERATOR)
        if changed := changed + self.applying.added_to_profile(new, section):
            self._note(old, "profile", ", ".join(changed))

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
        if new != old:
            self.store.profiles.save(new, by=OPERATOR)
            self._note(old, "team", new.persona)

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

    def _note(self, old: Profile, kind: str, change: str) -> None:
        line = f"~ {kind} {old.name}: {change}" if old.version else f"+ {kind} {old.name}"
        self.applying.plan.append(line)


def _given(written: str | None, old: str | None) -> str | None:
    """Left out, it stays. Written empty, it is cleared."""
    is_same = written is None or (old and written == old.strip())
    return old if is_same else written or None


def _dump(dumping: Dumping) -> None:
    profiles = {profile.id: profile for profile in dumping.store.profiles.all()}
    for profile in sorted(profiles.values(), key=lambda each: each.team is not None):
        if profile.team:
            kind, fields = "teams", _written_team(profiles, profile.team)
        else:
            kind, fields = "profiles", _written_profile(profiles, profile)
            fields["agent"] = written_agent(dumping, profile)
            fields |= dumping.added_to_profile(profile)
        fields["offered_to"] = listed(profile.offered_to)
        dumping.file.section(kind, profile.name, fields=fields)


def _written_profile(profiles: Mapping[ProfileId, Profile], profile: Profile) -> dict[str, Any]:
    return {
        "persona": profile.persona.strip() or None,
        "model": profile.model,
        "fallback_model": profile.fallback_model,
        "tools": dict(profile.tools) or None,
        "approvers": listed(profile.approvers),
        "consults": [profiles[other].name for other in profile.consults] or None,
    }


def _written_team(profiles: Mapping[ProfileId, Profile], team: Team) -> dict[str, Any]:
    names = [profiles[member].name for member in team.members]
    if team.workers:
        return {"coordinator": names[0], "workers": names[1:]}
    stages = [
        {"profile": name, "reads": list(stage.reads) or None, "writes": stage.writes}
        for name, stage in zip(names, team.stages, strict=True)
    ]
    return {"stages": stages}


SECTION = Section(
    model=Assistants,
    apply=_apply,
    after=["tool_servers"],
    dump=_dump,
    stand_ins={"profiles": lambda _: {}},
)
