"""Writes another gateway's set-up as a tenant file, with a report of all that differs."""

import zlib
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from bulkhead.adapters.wording import clip, counted, visible
from bulkhead.gateway.base import limits
from bulkhead.gateway.base.toml_document import Document
from bulkhead.gateway.operations.importers.placing import Choices, Placement, placements
from bulkhead.gateway.operations.importers.rules import EVERYONE, Source
from bulkhead.gateway.services.resolution.names import unused_name, with_suffix
from bulkhead.gateway.services.routes.admit import describe_admit, written_admit
from bulkhead.gateway.services.secrets.recognising import REMOVED, without_credentials
from bulkhead.routing.ids import Platform
from bulkhead.routing.places import PlaceKind, Space
from bulkhead.routing.roles import account

_LONGEST_LINE = 1_000


@dataclass(frozen=True, slots=True, kw_only=True)
class Request:
    tenant: str
    spaces: list[Space]
    choices: Choices = Choices()  # noqa: RUF009 (it is frozen)
    memories: bool = False
    owner: str | None = None
    """The account that reviews private memories."""


def tenant_file_from(source: Source, request: Request, notes: list[str]) -> tuple[str, str]:
    """The file and the report. `notes` are what reading the source left out."""
    placed = [each for s in request.spaces for each in placements(source, s, request.choices)]
    writer = _Writer(source, request, notes)
    writer.profiles()
    writer.bindings(placed)
    writer.memories(placed)
    served = [each for each in placed if each.profile]
    sections = {
        "Bound": [writer.described(each) for each in served],
        "Refused": [f"{_where(each)}: {each.remark}" for each in placed if not each.profile],
        "Not carried over": [*_idle_rules(source, request.spaces, placed), *notes],
        "To do": list(_to_do(source, placed)),
    }
    report = [
        line
        for title, lines in sections.items()
        if lines
        for line in (f"{title}:", *(f"  {writer.safe(each)}" for each in dict.fromkeys(lines)))
    ]
    return str(writer.file), "\n".join(report)


class _Writer:
    def __init__(self, source: Source, request: Request, notes: list[str]) -> None:
        self._source, self._request, self._notes = source, request, notes
        self._profiles: dict[str, str] = {}
        self._compartments: dict[str, list[str]] = defaultdict(list)
        head = {
            "tenant": request.tenant,
            "spaces": [str(space) for space in request.spaces],
            "admin_space": str(request.spaces[0]),
        }
        self.file = Document(head, f"Imported from {source.name}. Read it before you apply it.")

    def profiles(self) -> None:
        stand_ins = []
        for name, agent in self._source.agents.items():
            self._profiles[name] = unused_name(name, self._profiles.values())
            persona = without_credentials(agent.persona, self._source.credentials)
            if persona != agent.persona:
                self._notes.append(f"Credentials in the persona of `{name}` now read {REMOVED}.")
            if not 0 < len(persona) <= limits.PERSONA_CHARACTERS:
                persona = f"You are {name}, a helpful assistant."
                stand_ins.append(name)
            if agent.denies_tools:
                self._notes.append(f"`{name}` had a tool policy, so here it is denied every tool.")
            fields = {"persona": persona, "tools": {"*": "deny"} if agent.denies_tools else None}
            self.file.section("profiles", self._profiles[name], fields=fields)
        if stand_ins:
            self._notes.append(f"These have a stand-in for a persona: {', '.join(stand_ins)}.")

    def bindings(self, placed: list[Placement]) -> None:
        taken: set[str] = set()
        for each in placed:
            fields: dict[str, Any] = {"place": str(each.place)}
            if each.profile:
                fields |= self._served(each, each.profile, taken)
            elif each.place.kind is PlaceKind.SPACE:
                continue  # There is nothing wider to fall through to.
            else:
                fields["state"] = "closed"  # DMs too, which `bulkhead init` opens to every member.
            self.file.entry("bindings", fields, self.safe(each.remark))

    def memories(self, placed: list[Placement]) -> None:
        for name, agent in self._source.agents.items():
            shared, private = agent.shared_memories, agent.private_memories
            if not self._request.memories:
                if total := len(shared) + len(private):
                    self._left(total, name, "--memories brings them in as suggestions")
                continue
            shared, private = self._fit(name, shared), self._fit(name, private)
            for compartment in self._compartments[name] if shared else ():
                self.file.entry("suggestions", {"compartment": compartment, "texts": shared})
            if not self._compartments[name]:
                private = [*private, *shared]
            owner = self._request.owner or _only_person(name, placed)
            if private and owner:
                self.file.entry("suggestions", {"person": owner, "texts": private})
            elif private:
                self._left(len(private), name, "no channel may have them. Name their --owner")

    def described(self, each: Placement) -> str:
        parts = [f"profile {self._profiles[each.profile or '']}", describe_admit(each.admit)]
        parts += ["paused"] if each.is_paused else []
        return f"{_where(each)}: {', '.join(parts)}" + (f"; {each.remark}" if each.remark else "")

    def safe(self, line: str) -> str:
        return visible(clip(without_credentials(line, self._source.credentials), _LONGEST_LINE))

    def _served(self, each: Placement, profile: str, taken: set[str]) -> dict[str, Any]:
        place, compartment = each.place, None
        if place.channel:
            # A thread too: following its channel's would mix what two profiles kept apart.
            suffix = (place.thread or place.channel).lower()
            if len(suffix) > 20:
                suffix = f"{zlib.crc32(suffix.encode()):08x}"
            compartment = unused_name(with_suffix(self._profiles[profile], suffix), taken)
            taken.add(compartment)
            self._compartments[profile].append(compartment)
        respond = "mention" if each.needs_mention else "all"
        return {
            "profile": self._profiles[profile],
            "compartment": compartment,
            "admit": written_admit(each.admit),
            "respond": None if place.kind is PlaceKind.DMS else respond,
            "state": "paused" if each.is_paused else "active",
        }

    def _fit(self, name: str, memories: list[str]) -> list[str]:
        credentials = self._source.credentials
        clean = [text for text in memories if without_credentials(text, credentials) == text]
        short = [text for text in clean if len(text) <= limits.MEMORY_CHARACTERS]
        if len(clean) < len(memories):
            self._left(len(memories) - len(clean), name, "each holds a credential")
        if len(short) < len(clean):
            why = f"each has over {limits.MEMORY_CHARACTERS:,} characters"
            self._left(len(clean) - len(short), name, why)
        return short

    def _left(self, count: int, name: str, why: str) -> None:
        self._notes.append(f"Left out {counted(count, 'memory', 'memories')} of `{name}`: {why}.")


def _where(each: Placement) -> str:
    is_rest = each.place.kind is PlaceKind.SPACE
    return f"{each.place} (its other channels)" if is_rest else str(each.place)


def _only_person(profile: str, placed: list[Placement]) -> str | None:
    """The one account whose DMs went to a profile, if there is just one."""
    dms = [each for each in placed if each.place.kind is PlaceKind.DMS and each.profile == profile]
    if len(dms) != 1 or len(dms[0].admit.people) != 1 or dms[0].remark or dms[0].is_paused:
        return None
    return account(dms[0].place.space, *dms[0].admit.people)


def _idle_rules(source: Source, spaces: list[Space], placed: list[Placement]) -> Iterable[str]:
    serving = {r.label for each in placed for r in each.rules if r.profile == each.profile}
    serving -= {r.label for r in source.rules if r.problem}
    for rule in source.rules:
        on_platform = [space.id for space in spaces if space.platform is rule.platform]
        if rule.rank < 0 or rule.label in serving:
            continue
        if rule.space and rule.space not in on_platform:
            why = f"it is for {rule.platform}:{rule.space}, which no --space names"
        elif not on_platform:
            why = f"no --space is on {rule.platform}"
        else:
            why = rule.problem or "wherever it matches, another rule wins or the place is refused"
        yield f"Left out {rule.label}: {why}."


def _to_do(source: Source, placed: list[Placement]) -> Iterable[str]:
    served = [each for each in placed if each.profile]
    if any(each.is_paused for each in served):
        yield (
            f"Bindings are paused, since no file that was read says whom {source.name} admitted. "
            "Import its folder with `.env`, or say who with --admit, as in `--admit members`."
        )
    if any(
        each.admit == EVERYONE and each.place.space.platform is Platform.SLACK for each in served
    ):
        yield "`members` leaves out Slack's guests and other organisations. Widen `admit` for them."
    if any(each.place.space.platform is Platform.DISCORD and each.place.channel for each in served):
        yield "If a Discord id above is a thread's, it is refused. Write SERVER/CHANNEL/THREAD."
    if any(each.place.kind is PlaceKind.SPACE and not each.profile for each in placed):
        yield (
            "If the tenant has bindings already, those that this file does not name stay open. "
            "`bulkhead routes` lists them."
        )
    if not served:
        yield "Nothing is bound, so this file would serve nobody. The reasons are above."
