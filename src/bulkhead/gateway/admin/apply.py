"""Makes the database agree with a tenant file, all or nothing, and says what that changes."""

from contextlib import suppress
from dataclasses import dataclass, replace

from bulkhead.gateway.admin.binder import Binder, Wish
from bulkhead.gateway.admin.block_sections import BlockChanges
from bulkhead.gateway.admin.call import Refusal
from bulkhead.gateway.admin.cap_sections import apply_cap
from bulkhead.gateway.admin.describe import describe_binding
from bulkhead.gateway.admin.enrolment import enrol
from bulkhead.gateway.admin.lifecycle.notices import still_suspended
from bulkhead.gateway.admin.profile_changes import ProfileChanges
from bulkhead.gateway.admin.tenant_file import (
    BindingSection,
    CapsSection,
    TenantFile,
)
from bulkhead.gateway.admin.toml_file import blaming
from bulkhead.gateway.admin.tool_sections import apply_server
from bulkhead.gateway.resolution.names import clean_name
from bulkhead.gateway.store import spend
from bulkhead.gateway.store.database import Database
from bulkhead.gateway.store.transaction import TenantStore, Transaction
from bulkhead.routing import edits
from bulkhead.routing.bindings import Binding, Hold, State
from bulkhead.routing.ids import UserId
from bulkhead.routing.places import Place, Space
from bulkhead.routing.private_doors import door_owner


class _OnlyLooking(Exception):
    """Rolls a dry run back."""


def apply(
    db: Database, file: TenantFile, *, dry_run: bool = False, force: bool = False
) -> list[str]:
    """The plan, a line for each change. A dry run makes the changes too, and then undoes them."""
    with suppress(_OnlyLooking), db.transaction() as tx:
        plan = _apply(tx, file, force)
        if dry_run:
            raise _OnlyLooking
    return plan


def _apply(tx: Transaction, file: TenantFile, force: bool) -> list[str]:
    tenant, moment, plan = enrol(tx, file, force=force)
    changes = _Changes(tx.tenant(tenant.id), moment, tx.tenants.spaces(tenant.id), force, plan)
    for written, server in file.tool_servers.items():
        with blaming(f"tool_servers.{written}"):
            plan += apply_server(changes.store.tool_servers, written, server)
    changes.profiles_and_teams(file)
    places: set[Place] = set()
    for number, binding in enumerate(file.bindings, start=1):
        with blaming(f"bindings[{number}] ({binding.place})"):
            if binding.place in places:
                raise Refusal("that place is in the file twice")
            places.add(binding.place)
            changes.binding(binding)
    for written, block in file.blocks.items():
        with blaming(f"blocks.{written}"):
            BlockChanges(changes.store, tenant, force, plan).apply(written, block)
    with blaming("caps"):
        changes.caps(file.caps)
    return plan + still_suspended(changes.store, tenant, file)


@dataclass(frozen=True, slots=True)
class _Changes:
    store: TenantStore
    moment: edits.Moment
    spaces: list[Space]
    force: bool
    plan: list[str]

    def profiles_and_teams(self, file: TenantFile) -> None:
        changes = ProfileChanges(self.store, self.plan)
        for kind, sections in (("profiles", file.profiles), ("teams", file.teams)):
            for written in sections:
                with blaming(f"{kind}.{written}"):
                    changes.announce(clean_name(written), is_team=kind == "teams")
        for written, profile in file.profiles.items():
            with blaming(f"profiles.{written}"):
                approvers = map(_space_of, profile.approvers or [])
                self._check_enrolled(*profile.offered_to or [], *approvers)
                changes.profile(clean_name(written), profile)
        for written, team in file.teams.items():
            with blaming(f"teams.{written}"):
                self._check_enrolled(*team.offered_to or [])
                changes.team(clean_name(written), team)
        changes.check_teams()

    def binding(self, section: BindingSection) -> None:
        self._check_enrolled(section.place.space)
        old = self.store.bindings.at(section.place)
        if section.state == "closed":
            new = old if old.state is State.CLOSED else edits.close(old, self.moment, in_chat=False)
        elif (reason := _protection(old)) and not self.force:
            self.plan.append(f"! {old.place} is left as it is: {reason}. --force opens it.")
            return
        elif door_owner(old):
            new = self._opened(edits.close(old, self.moment, in_chat=False), section)
        else:
            new = self._opened(old, section)
        if replace(new, changed_at=old.changed_at) != old:
            self.store.bindings.save(new)
            self._note_change(old, new)

    def caps(self, section: CapsSection) -> None:
        wanted = [
            (spend.TENANT, "the tenant", section.tenant),
            (spend.COMPARTMENT, "each compartment", section.each_compartment),
            (spend.PERSON, "each person", section.each_person),
        ]
        for name, each in section.compartments.items():
            compartment = self.store.compartments.team_named(name)
            if compartment is None:
                raise Refusal(f"there is no compartment `{name}`")
            wanted.append((spend.subject(spend.COMPARTMENT, compartment.id), name, each))
        for account, each in section.people.items():
            self._check_enrolled(space := _space_of(account))
            person = self.store.people.find_or_create(space, UserId(account.partition("/")[2]))
            wanted.append((spend.subject(spend.PERSON, person), account, each))
        for subject, label, cap in wanted:
            if cap is not None:
                self.plan.extend(apply_cap(self.store.budgets, subject, label, cap))

    def _opened(self, old: Binding, section: BindingSection) -> Binding:
        binder = Binder(self.store, self.moment)
        wish = Wish(
            place=section.place,
            profile=section.profile,
            compartment=section.compartment,
            per=section.per,
            admit=section.admit,
            respond=section.respond,
        )
        new = binder.bind(old, wish)
        if binder.made:
            self.plan.append(f"+ compartment {binder.made.name}")
        if old.hold is Hold.WIDENED:
            new = replace(new, readers=None)  # Its next message says who reads it now.
        if section.state == "paused":
            return edits.pause(new, self.moment.now, Hold.ADMIN)
        if section.state is None and old.hold in (Hold.ADMIN, Hold.ARCHIVED):
            return replace(new, state=State.PAUSED, hold=old.hold)
        return new

    def _note_change(self, old: Binding, new: Binding) -> None:
        line = f"binding {new.place}: {describe_binding(self.store, new)}"
        if old.state is State.INHERITS:
            self.plan.append(f"+ {line}")
        else:
            self.plan.append(f"~ {line} (was: {describe_binding(self.store, old)})")

    def _check_enrolled(self, *spaces: Space) -> None:
        for space in spaces:
            if space not in self.spaces:
                raise Refusal(f"`{space}` is not in `spaces`")


def _space_of(account: str) -> Space:
    return Space.parse(account.partition("/")[0])


def _protection(binding: Binding) -> str | None:
    if binding.state is State.CLOSED and binding.closed_in_chat:
        return "an admin closed it, or it was deleted"
    if door_owner(binding):
        return "it is one person's private door"
    if binding.hold is Hold.WIDENED:
        return "more people read it than when it was bound"
    return None
