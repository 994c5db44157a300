"""Makes the database agree with a tenant file, all or nothing, and says what that changes."""

from dataclasses import dataclass

from bulkhead.gateway.base.refusal import Refusal
from bulkhead.gateway.base.toml_file import Faults
from bulkhead.gateway.db.stores import TenantStore
from bulkhead.gateway.db.unscoped.database import Database
from bulkhead.gateway.db.unscoped.staging import change_set_up
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.features.bindings.compartment_section import CompartmentChanges
from bulkhead.gateway.features.bindings.section import BindingChanges
from bulkhead.gateway.features.blocks.section import BlockChanges
from bulkhead.gateway.features.memory.section import apply_suggestions
from bulkhead.gateway.features.profiles.section import ProfileChanges
from bulkhead.gateway.features.tools.section import apply_server
from bulkhead.gateway.features.usage.section import apply_caps
from bulkhead.gateway.operations.tenant_file.enrolment import enrol
from bulkhead.gateway.operations.tenant_file.leavers import without_leavers
from bulkhead.gateway.operations.tenant_file.model import TenantFile
from bulkhead.gateway.operations.tenant_file.suspensions import apply_suspensions, still_suspended
from bulkhead.gateway.operations.tools import TOOLS
from bulkhead.gateway.services.resolution.names import clean_name
from bulkhead.routing.places import Place, Space
from bulkhead.routing.roles import parse_account


def apply(
    db: Database, file: TenantFile, *, dry_run: bool = False, force: bool = False
) -> list[str]:
    """The plan, a line for each change. A dry run makes the changes too, and then undoes them."""
    return change_set_up(db, file.tenant, lambda tx: _apply(tx, file, force), keep=not dry_run)


def _apply(tx: Transaction, file: TenantFile, force: bool) -> list[str]:
    tenant, moment, plan = enrol(tx, file, force=force)
    store = tx.tenant(tenant.id)
    file, left_out = (file, []) if force else without_leavers(store, file)
    compartments = CompartmentChanges(tx, tenant, store, plan, TOOLS)
    faults = Faults()
    changes = _Changes(store, tx.tenants.spaces(tenant.id), plan, faults)
    for written, server in file.tool_servers.items():
        with faults.blaming(f"tool_servers.{written}"):
            plan += apply_server(store.tool_servers, written, server, TOOLS)
    changes.profiles_and_teams(file)
    changes.places(file, compartments, BindingChanges(store, moment, force, plan))
    for written, block in file.blocks.items():
        with faults.blaming(f"blocks.{written}"):
            BlockChanges(store, tenant, force, plan).apply(written, block)
    with faults.blaming("caps"):
        changes.check_enrolled(*map(_space_of, file.caps.people))
        plan += apply_caps(store, file.caps)
    with faults.blaming("suspended"):
        changes.check_enrolled(*file.suspended.spaces, *map(_space_of, file.suspended.people))
        plan += apply_suspensions(store, tenant, file.suspended)
    for number, suggestions in enumerate(file.suggestions, start=1):
        with faults.blaming(f"suggestions[{number}]"):
            changes.check_enrolled(_space_of(suggestions.person) if suggestions.person else None)
            plan += apply_suggestions(tx, tenant.id, suggestions)
    faults.raise_any()
    return plan + left_out + still_suspended(store, tenant, file)


@dataclass(frozen=True, slots=True)
class _Changes:
    store: TenantStore
    spaces: list[Space]
    plan: list[str]
    faults: Faults

    def places(
        self, file: TenantFile, compartments: CompartmentChanges, bindings: BindingChanges
    ) -> None:
        for name, section in file.compartments.items():
            with self.faults.blaming(f"compartments.{name}"):
                self.check_enrolled(section.space)
                compartments.compartment(name, section)
        places: set[Place] = set()
        for number, binding in enumerate(file.bindings, start=1):
            with self.faults.blaming(f"bindings[{number}] ({binding.place})"):
                if binding.place in places:
                    raise Refusal("that place is in the file twice")
                places.add(binding.place)
                self.check_enrolled(binding.place.space)
                bindings.apply(binding)
        if self.faults.lines:
            compartments.stand_in_for([*file.compartments, *(b.compartment for b in file.bindings)])
        for name, section in file.compartments.items():
            if section.made_for and section.made_by:
                with self.faults.blaming(f"compartments.{name}"):
                    compartments.place(name, section.made_for, section.made_by)

    def profiles_and_teams(self, file: TenantFile) -> None:
        changes = ProfileChanges(self.store, self.plan, TOOLS)
        announced: dict[str, list[str]] = {"profiles": [], "teams": []}
        for kind, sections in (("profiles", file.profiles), ("teams", file.teams)):
            for written in sections:
                with self.faults.blaming(f"{kind}.{written}"):
                    changes.announce(clean_name(written), is_team=kind == "teams")
                    announced[kind].append(written)
        for written in announced["profiles"]:
            profile = file.profiles[written]
            with self.faults.blaming(f"profiles.{written}"):
                approvers = map(_space_of, profile.approvers or [])
                self.check_enrolled(*profile.offered_to or [], *approvers)
                changes.profile(clean_name(written), profile)
        for written in announced["teams"]:
            team = file.teams[written]
            with self.faults.blaming(f"teams.{written}"):
                self.check_enrolled(*team.offered_to or [])
                changes.team(clean_name(written), team)
        if self.faults.lines:
            changes.stand_in_for_failed()
        with self.faults.gathering():
            changes.check_teams()

    def check_enrolled(self, *spaces: Space | None) -> None:
        for space in spaces:
            if space and space not in self.spaces:
                raise Refusal(f"`{space}` is not in `spaces`")


def _space_of(account: str) -> Space:
    return parse_account(account)[0]
