"""The tenant file's compartments."""

from dataclasses import dataclass, replace
from typing import Annotated, Literal

from pydantic import Field

from bulkhead.gateway.base.refusal import Refusal
from bulkhead.gateway.contracts.file_values import Folded, WrittenPlace, WrittenSpace
from bulkhead.gateway.contracts.sections import Applying, Dumping, FileModel
from bulkhead.gateway.db.stores import TenantStore
from bulkhead.gateway.services.routes.finding import check_not_renamed, find_compartment
from bulkhead.gateway.services.routes.place_arguments import chain_on_record
from bulkhead.routing.bindings import Binding, Compartment, Slot, State
from bulkhead.routing.envelopes import Audience
from bulkhead.routing.places import Place
from bulkhead.routing.routes import Route, find_route


class CompartmentSection(FileModel):
    space: WrittenSpace | None = Field(
        default=None, description="The space that it was made in. A new compartment needs it."
    )
    audience: Annotated[Literal["members", "external"], Folded] | None = Field(
        default=None, description="Who reads its places. Once known, it cannot change."
    )
    made_for: WrittenPlace | None = Field(
        default=None, description="The channel or thread whose first use made it."
    )
    made_by: WrittenPlace | None = Field(
        default=None, description="The place of the binding that made it."
    )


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
    store: TenantStore
    plan: list[str]
    applying: Applying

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
        for changed in self.applying.added_to_compartment(found, section):
            self.plan.append(f"~ compartment {name}: {changed}")

    def stand_in_for(self, names: list[str | None]) -> None:
        """In a file that has failed, so that what refers to these is not blamed as well."""
        for name in filter(None, names):
            if self.store.compartments.team_named(name) is None:
                self.store.compartments.create(name, self.applying.tenant.admin_space, None)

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


def dump_compartments(dumping: Dumping) -> None:
    """Those that the other sections named, and those with a setting."""
    for team in dumping.teams.values():
        added = dumping.added_to_compartment(team)
        if team.id in dumping.named or any(value is not None for value in added.values()):
            fields = {"space": str(team.made_in), "audience": team.audience}
            fields |= _first_use(dumping.store, team)
            dumping.file.section("compartments", team.name, fields=fields | added)


def _first_use(store: TenantStore, team: Compartment) -> dict[str, str]:
    """Without this its place would get a new compartment elsewhere, with none of its limits."""
    for place in store.compartments.made_for(team.id):
        slot = slot_along(store, chain_on_record(store, place))
        if slot and store.compartments.in_slot(slot) == team:
            return {"made_for": str(slot.place), "made_by": str(slot.binding)}
    return {}
