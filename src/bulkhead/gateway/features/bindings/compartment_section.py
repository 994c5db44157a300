"""Applies a tenant file's compartments."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from bulkhead.gateway.base.refusal import Refusal
from bulkhead.gateway.db.handle import CompartmentKey
from bulkhead.gateway.db.queries.audit import OPERATOR
from bulkhead.gateway.db.stores import TenantStore
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.features.memory.queries import Memories
from bulkhead.gateway.features.tools.section import check_new_rules
from bulkhead.gateway.operations.tenant_file.model import (
    CompartmentSection,
)
from bulkhead.gateway.services.routes.finding import check_not_renamed, find_compartment
from bulkhead.routing.bindings import Binding, Compartment, Slot, State
from bulkhead.routing.envelopes import Audience
from bulkhead.routing.places import Place
from bulkhead.routing.roles import Tenant
from bulkhead.routing.routes import Route, find_route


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
    built_in_tools: Collection[str]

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

    def stand_in_for(self, names: list[str | None]) -> None:
        """In a file that has failed, so that what refers to these is not blamed as well."""
        for name in filter(None, names):
            if self.store.compartments.team_named(name) is None:
                self.store.compartments.create(name, self.tenant.admin_space, None)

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

    def _policies(self, compartment: Compartment, section: CompartmentSection) -> None:
        inside = self.tx.compartment(CompartmentKey(self.tenant.id, compartment.id))
        if section.tools is not None and section.tools != (
            old := inside.tool_policy.current().rules
        ):
            check_new_rules(section.tools, old, self.store.tool_servers.all(), self.built_in_tools)
            inside.tool_policy.save(section.tools, by=OPERATOR)
            self.plan.append(f"~ compartment {compartment.name}: tools")
        staff_only = section.staff_only_memory
        if staff_only is not None and staff_only != Memories(inside).policy().staff_only:
            Memories(inside).set_policy(staff_only=staff_only)
            self.plan.append(f"~ compartment {compartment.name}: staff_only_memory")
