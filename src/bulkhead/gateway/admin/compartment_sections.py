"""Applies a tenant file's compartments, suspensions and suggestions."""

from dataclasses import dataclass, replace

from bulkhead.adapters.wording import counted
from bulkhead.gateway.admin.binder import check_not_renamed
from bulkhead.gateway.admin.call import Refusal
from bulkhead.gateway.admin.sharing import find_compartment
from bulkhead.gateway.admin.tenant_file import (
    CompartmentSection,
    SuggestionsSection,
    SuspendedSection,
)
from bulkhead.gateway.admin.tool_sections import check_rule
from bulkhead.gateway.base import limits
from bulkhead.gateway.resolution.names import personal_name
from bulkhead.gateway.store.handle import CompartmentKey
from bulkhead.gateway.store.memories import Confidence, Origin, Subject
from bulkhead.gateway.store.suggestions import Suggestion, gist
from bulkhead.gateway.store.transaction import CompartmentStore, TenantStore, Transaction
from bulkhead.routing import suspensions
from bulkhead.routing.bindings import Binding, Compartment, Slot, State
from bulkhead.routing.envelopes import Audience
from bulkhead.routing.ids import UserId
from bulkhead.routing.places import Place, Space
from bulkhead.routing.roles import Tenant
from bulkhead.routing.routes import Route, find_route
from bulkhead.routing.suspensions import Cause, Unit

_AUTHOR = UserId("tenant-file")
"""Every suggestion has an author. No platform gives anybody this id."""
_MEMORIES_COMPARED = 100_000


def slot_along(store: TenantStore, chain: tuple[Place, ...]) -> Slot | None:
    """Where first use would put a compartment, were nothing on the way paused."""
    records = {place: _unpaused(record) for place, record in store.bindings.along(chain).items()}
    route = find_route(chain, records)
    return route.slot if isinstance(route, Route) else None


def _unpaused(binding: Binding) -> Binding:
    if binding.state is not State.PAUSED:
        return binding
    return replace(binding, state=State.ACTIVE if binding.profile else State.INHERITS)


@dataclass(frozen=True, slots=True)
class CompartmentChanges:
    tx: Transaction
    tenant: Tenant
    store: TenantStore
    plan: list[str]

    def compartment(self, name: str, section: CompartmentSection) -> None:
        audience = Audience(section.audience) if section.audience else None
        found = self.store.compartments.team_named(name)
        if found is None:
            check_not_renamed(self.store, name, None)
            if section.space is None:
                raise Refusal(
                    f"there is no compartment `{name}` yet, and a new one needs a `space`"
                )
            found = self.store.compartments.create(name, section.space, audience)
            self.plan.append(f"+ compartment {name}")
        if section.space not in (None, found.made_in):
            raise Refusal(f"it was made in `{found.made_in}`, and that cannot change")
        if audience and audience != found.audience:
            if found.audience:
                raise Refusal(f"its audience is `{found.audience}`, and that cannot change")
            self.store.compartments.settle_audience(found.id, audience)
            self.plan.append(f"~ compartment {name}: audience")
        self._policies(found, section)

    def place(self, name: str, made_for: Place, made_by: Place) -> None:
        """Let it stand in for the one that a place's first use would make."""
        slot = slot_along(self.store, (made_for, made_for.without_thread, made_by))
        compartment = find_compartment(self.store, name)
        if self.store.compartments.made_for(compartment.id):
            return
        if slot is None or slot.place != made_for:
            raise Refusal(f"`{made_by}` makes no compartment for `{made_for}`")
        if taken := self.store.compartments.in_slot(slot):
            raise Refusal(f"`{made_for}` has compartment `{taken.name}` already")
        self.store.compartments.fill_slot(slot, compartment.id)
        self.plan.append(f"~ compartment {name}: serves {made_for}")

    def suspend(self, section: SuspendedSection) -> None:
        wanted: list[tuple[Unit, str, str]] = []
        if section.tenant:
            wanted.append((Unit.TENANT, self.tenant.id, self.tenant.name))
        wanted += [(Unit.SPACE, str(space), str(space)) for space in section.spaces]
        wanted += [(Unit.ACCOUNT, account, account) for account in section.people]
        for name in section.compartments:
            wanted.append((Unit.COMPARTMENT, find_compartment(self.store, name).id, name))
        for unit, key, name in wanted:
            subject = suspensions.Subject(unit, key)
            causes = {each.cause for each in self.store.suspensions.of(subject)}
            if not causes & suspensions.ADMIN_CAUSES:
                self.store.suspensions.begin(subject, Cause.ADMIN, "operator")
                self.plan.append(f"~ {unit} {name}: suspended")

    def suggest(self, section: SuggestionsSection) -> None:
        """Leaves out what is waiting, remembered or dismissed, so a file can be applied again."""
        if section.person:
            compartment, subject = self._personal(section.person), Subject.PERSON
        else:
            compartment = find_compartment(self.store, section.compartment or "")
            subject = Subject.TEAM
        inside = self._inside(compartment)
        author = compartment.owner or self.store.people.find_or_create(compartment.made_in, _AUTHOR)
        waiting = inside.suggestions.waiting(())
        known = {gist(each.text) for each in waiting}
        known |= {gist(each.text) for each in inside.memories.current((), limit=_MEMORIES_COMPARED)}
        fresh = [
            Suggestion(
                subject=subject,
                text=text,
                private_to=None,
                confidence=Confidence.INFERRED,
                origin=Origin.IMPORTED,
                person_id=author,
                trace=None,
                evidence_id=None,
            )
            for key, text in {gist(text): text for text in section.texts}.items()
            if key not in known
        ]
        fresh = [each for each in fresh if not inside.suggestions.was_dismissed((), each)]
        added = fresh[: max(limits.WAITING_SUGGESTIONS - len(waiting), 0)]
        for suggestion in added:
            inside.suggestions.add(suggestion)
        whose = section.person or f"compartment {compartment.name}"
        if added:
            self.plan.append(f"+ {counted(len(added), 'suggestion')} for {whose}")
        if rest := len(fresh) - len(added):
            self.plan.append(
                f"! {counted(rest, 'suggestion')} for {whose} did not fit. "
                "Apply again once those that wait are reviewed."
            )

    def _policies(self, compartment: Compartment, section: CompartmentSection) -> None:
        inside = self._inside(compartment)
        if section.tools is not None and section.tools != (
            old := inside.tool_policy.current().rules
        ):
            for rule in section.tools.keys() - old.keys():
                check_rule(rule, self.store.tool_servers.all())
            inside.tool_policy.save(section.tools, by="operator")
            self.plan.append(f"~ compartment {compartment.name}: tools")
        staff_only = section.staff_only_memory
        if staff_only is not None and staff_only != inside.memories.policy().staff_only:
            inside.memories.set_policy(staff_only=staff_only)
            self.plan.append(f"~ compartment {compartment.name}: staff_only_memory")

    def _personal(self, account: str) -> Compartment:
        written, _, user = account.partition("/")
        space, compartments = Space.parse(written), self.store.compartments
        keeper = self.store.links.of(self.store.people.find_or_create(space, UserId(user))).keeper
        found = compartments.personal(keeper)
        return found or compartments.create(personal_name(), space, Audience.OWNER, keeper)

    def _inside(self, compartment: Compartment) -> CompartmentStore:
        return self.tx.compartment(CompartmentKey(self.tenant.id, compartment.id))
