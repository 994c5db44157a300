"""The live set-up as a tenant file. `apply` finds nothing to change in it."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from bulkhead.gateway.db.handle import CompartmentKey
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.features.bindings.binder import PER
from bulkhead.gateway.features.bindings.compartment_section import slot_along
from bulkhead.gateway.features.blocks.queries import Blocks, Holder, Holders
from bulkhead.gateway.features.blocks.sharing import BlockHolder
from bulkhead.gateway.features.memory.queries import Memories
from bulkhead.gateway.operations.importers.credentials import holds_a_credential
from bulkhead.gateway.operations.importers.document import Document, written_admit
from bulkhead.gateway.operations.tenant_file.model import READERS
from bulkhead.gateway.services.routes.inbound import outsiders_read
from bulkhead.gateway.services.routes.place_arguments import chain_on_record
from bulkhead.gateway.services.spend import queries as spend
from bulkhead.gateway.services.spend.queries import Budgets
from bulkhead.routing.bindings import Binding, Compartment, Hold, Profile, State
from bulkhead.routing.ids import CompartmentId, PersonId
from bulkhead.routing.private_doors import door_owner
from bulkhead.routing.roles import Tenant
from bulkhead.routing.suspensions import ADMIN_CAUSES, Unit
from bulkhead.routing.teams import Team

_PER = {target: word for word, target in PER.items()}
_READERS = {readers: word for word, readers in READERS.items()}
_EVERY = {
    spend.TENANT: "tenant",
    spend.COMPARTMENT: "each_compartment",
    spend.PERSON: "each_person",
}


def dump(tx: Transaction, tenant: Tenant) -> tuple[str, list[str]]:
    """The file, and a line for each thing that had to be left out of it."""
    writer = _Writer(tx, tenant)
    writer.servers()
    writer.profiles()
    writer.bindings()
    writer.blocks()
    writer.caps()
    writer.suspensions()
    writer.compartments()
    return str(writer.file), writer.left_out


class _Writer:
    def __init__(self, tx: Transaction, tenant: Tenant) -> None:
        self._tx, self._tenant, self._store = tx, tenant, tx.tenant(tenant.id)
        self._profiles = {profile.id: profile for profile in self._store.profiles.all()}
        self._teams = {each.id: each for each in self._store.compartments.teams()}
        self._named: set[CompartmentId] = set()
        self.left_out: list[str] = []
        self.file = Document(
            {
                "tenant": tenant.name,
                "spaces": _listed(tx.tenants.spaces(tenant.id)),
                "admin_space": str(tenant.admin_space),
                "admins": _listed(tenant.admins),
                "staff_roles": _listed(tenant.staff_roles),
                "models": list(tenant.models) or None,
            }
        )

    def servers(self) -> None:
        for name, server in self._store.tool_servers.all().items():
            if holds_a_credential(server):
                self.left_out.append(
                    f"Tool server {name} is left out, since it seems to hold a credential. "
                    "Write ${secret:NAME} in its place."
                )
                self.file.comment(self.left_out[-1])
            else:
                fields = server.model_dump(exclude_defaults=True)
                self.file.section("tool_servers", name, fields=fields)

    def profiles(self) -> None:
        for profile in sorted(self._profiles.values(), key=lambda each: each.team is not None):
            fields = self._team(profile.team) if profile.team else self._profile(profile)
            fields["offered_to"] = _listed(profile.offered_to)
            self.file.section("teams" if profile.team else "profiles", profile.name, fields=fields)

    def bindings(self) -> None:
        bindings = self._store.bindings.set_up()
        doors = {binding.place for binding in bindings if door_owner(binding)}
        for binding in bindings:
            if binding.place in doors:
                self.file.entry("bindings", {"place": str(binding.place), "state": "door"})
            elif binding.place.without_thread not in doors:
                self.file.entry("bindings", {"place": str(binding.place)} | self._binding(binding))

    def blocks(self) -> None:
        holders = defaultdict(list)
        for holder in Holders(self._store).all():
            holders[holder.block].append(holder)
        for block in Blocks(self._store).all():
            settings = {
                "description": block.description.strip() or None,
                "example": block.example.strip() or None,
                "text": Blocks(self._store).current(block).text,
                "limit": block.limit,
                "review": block.review,
                "stale_days": block.stale_days,
            }
            self.file.section(
                "blocks", block.label, fields=settings | self._held(holders[block.id])
            )

    def caps(self) -> None:
        for subject, cap in Budgets(self._store).all_written().items():
            kind, _, owner = subject.partition(":")
            if not owner:
                path = [_EVERY[kind]]
            elif owner in self._teams:
                path = ["compartments", self._name(CompartmentId(owner))]
            elif kind == spend.PERSON and (account := self._store.links.account(PersonId(owner))):
                path = ["people", str(account)]
            else:
                continue
            dollars = None if cap.micros is None else cap.micros / spend.MICROS_IN_A_DOLLAR
            self.file.section("caps", *path, fields={"dollars": dollars, "tokens": cap.tokens})

    def suspensions(self) -> None:
        """Those that a platform caused are the platform's to report again."""
        held = {
            unit: {
                s.subject.id for s in self._store.suspensions.all(unit) if s.cause in ADMIN_CAUSES
            }
            for unit in Unit
        }
        teams = [team for team in self._teams if team in held[Unit.COMPARTMENT]]
        fields = {
            "tenant": bool(held[Unit.TENANT]) or None,
            "spaces": _listed(held[Unit.SPACE]),
            "people": _listed(held[Unit.ACCOUNT]),
            "compartments": _listed(map(self._name, teams)),
        }
        if any(fields.values()):
            self.file.section("suspended", fields=fields)

    def compartments(self) -> None:
        """Those that the other sections named, and those with a policy."""
        for team in self._teams.values():
            inside = self._tx.compartment(CompartmentKey(self._tenant.id, team.id))
            policies = {
                "tools": dict(inside.tool_policy.current().rules) or None,
                "staff_only_memory": Memories(inside).policy().staff_only or None,
            }
            if team.id in self._named or any(policies.values()):
                fields = {"space": str(team.made_in), "audience": team.audience}
                fields |= self._first_use(team)
                self.file.section("compartments", team.name, fields=fields | policies)

    def _profile(self, profile: Profile) -> dict[str, Any]:
        return {
            "persona": profile.persona.strip() or None,
            "model": profile.model,
            "fallback_model": profile.fallback_model,
            "tools": dict(profile.tools) or None,
            "approvers": _listed(profile.approvers),
            "consults": [self._profiles[other].name for other in profile.consults] or None,
        }

    def _team(self, team: Team) -> dict[str, Any]:
        names = [self._profiles[member].name for member in team.members]
        if team.workers:
            return {"coordinator": names[0], "workers": names[1:]}
        stages = [
            {"profile": name, "reads": list(stage.reads) or None, "writes": stage.writes}
            for name, stage in zip(names, team.stages, strict=True)
        ]
        return {"stages": stages}

    def _binding(self, binding: Binding) -> dict[str, Any]:
        if binding.state is State.CLOSED:
            return {"state": "closed", "muted": binding.muted or None}
        return {
            "profile": binding.profile and self._profiles[binding.profile].name,
            "compartment": binding.compartment and self._name(binding.compartment),
            "per": binding.target and _PER.get(binding.target),
            "admit": binding.admit and written_admit(binding.admit),
            "respond": binding.respond,
            "readers": binding.readers and _READERS.get(binding.readers),
            "state": "paused" if binding.state is State.PAUSED else None,
            "hold": None if binding.hold is Hold.ADMIN else binding.hold,
            "muted": binding.muted or None,
        }

    def _held(self, holders: list[Holder]) -> dict[str, Any]:
        seats = {self._seat(holder): holder for holder in holders}
        shown = {seat.compartment for seat, holder in seats.items() if holder.outsiders}
        withheld = [
            seat
            for seat, holder in seats.items()
            if not holder.outsiders
            and (
                seat.compartment in shown
                or outsiders_read(self._store, self._tenant, seat.compartment)
            )
        ]
        return {
            "readers": _listed(seat for seat, holder in seats.items() if not holder.writes),
            "writer": next((str(seat) for seat, holder in seats.items() if holder.writes), None),
            "outsiders": _listed(compartment.name for compartment in shown),
            "withheld": _listed(withheld),
        }

    def _seat(self, holder: Holder) -> BlockHolder:
        self._named.add(holder.compartment)
        profile = self._profiles[holder.profile] if holder.profile else None
        return BlockHolder(self._teams[holder.compartment], profile)

    def _first_use(self, team: Compartment) -> dict[str, str]:
        """Without this its place would get a new compartment elsewhere, with none of its limits."""
        for place in self._store.compartments.made_for(team.id):
            slot = slot_along(self._store, chain_on_record(self._store, place))
            if slot and self._store.compartments.in_slot(slot) == team:
                return {"made_for": str(slot.place), "made_by": str(slot.binding)}
        return {}

    def _name(self, compartment: CompartmentId) -> str:
        self._named.add(compartment)
        return self._teams[compartment].name


def _listed(items: Iterable[object]) -> list[str] | None:
    return sorted(map(str, items)) or None
