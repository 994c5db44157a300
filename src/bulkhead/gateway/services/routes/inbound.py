"""The places that lead into a compartment, and the assistants that work there."""

from collections.abc import Collection
from dataclasses import dataclass

from bulkhead.gateway.db.handle import now
from bulkhead.gateway.db.stores import TenantStore
from bulkhead.gateway.services.permissions.block_access import BlockAccess
from bulkhead.routing import edits
from bulkhead.routing.bindings import Compartment, Profile, Slot
from bulkhead.routing.decisions import Reason
from bulkhead.routing.envelopes import Audience
from bulkhead.routing.ids import CompartmentId, ProfileId
from bulkhead.routing.places import Place
from bulkhead.routing.roles import Tenant, all_members_are_staff
from bulkhead.routing.routes import Route, find_route


@dataclass(frozen=True, slots=True)
class InboundRoute:
    place: Place
    route: Route


def inbound_routes(store: TenantStore, compartment: Compartment) -> list[InboundRoute]:
    return inbound_routes_of_each(store, [compartment.id])[compartment.id]


def inbound_routes_of_each(
    store: TenantStore, compartments: Collection[CompartmentId]
) -> dict[CompartmentId, list[InboundRoute]]:
    """In a fixed number of queries. Paused ones count, since `resume` asks nobody."""
    slots = store.entrances.slots(compartments)
    places = [*store.entrances.naming(compartments), *(slot.place for slot in slots)]
    # A thread's own binding can follow a wide one, through a channel that has no record.
    followed = {Place.whole(place.space) if place.is_wide else place for place in places}
    places += [
        thread
        for thread in store.entrances.followers()
        if not followed.isdisjoint([thread.without_thread, Place.whole(thread.space)])
    ]
    doors: dict[CompartmentId, list[InboundRoute]] = {
        compartment: [] for compartment in compartments
    }
    for place, route in _routes(store, places, slots).items():
        if isinstance(route, Route):
            made = slots.get(route.slot) if route.slot else None
            if (behind := route.supplier.compartment or made) and behind in doors:
                doors[behind].append(InboundRoute(place, route))
    return doors


def _routes(
    store: TenantStore, places: list[Place], slots: Collection[Slot]
) -> dict[Place, Route | Reason]:
    """With no platform to ask, a channel's category is the one that its last message had."""
    routes = _along(store, {p: list(dict.fromkeys([p, p.without_thread])) for p in places})
    inheriting = [place for place, route in routes.items() if route is Reason.UNBOUND]
    # A command can make a channel's compartment before its first message.
    wider = {s.place.without_thread: [s.binding] for s in slots if s.binding.is_wide}
    wider |= store.entrances.wider_places({place.without_thread for place in inheriting})
    chains = {}
    for place in inheriting:
        above = wider.get(place.without_thread, [Place.whole(place.space)])
        chains[place] = list(dict.fromkeys([place, place.without_thread, *above]))
    return routes | _along(store, chains)


def _along(store: TenantStore, chains: dict[Place, list[Place]]) -> dict[Place, Route | Reason]:
    stored = store.entrances.records({place for chain in chains.values() for place in chain})
    records = {place: edits.resume(binding, now()) for place, binding in stored.items()}
    return {place: find_route(chain, records) for place, chain in chains.items()}


def outsiders_read(store: TenantStore, tenant: Tenant, compartment: Compartment) -> bool:
    """As far as the records say. Each turn judges again by what the platform says."""
    if compartment.audience is Audience.EXTERNAL:
        return True
    for door in inbound_routes(store, compartment):
        is_public = any(b.readers and not b.readers.private for b in door.route.walked)
        beyond_staff = is_public and not all_members_are_staff(tenant, door.place.space)
        if door.route.admit.invites_outsiders or beyond_staff:
            return True
    return False


def assistants_at(store: TenantStore, doors: list[InboundRoute]) -> list[Profile]:
    bound = {door.route.nearest.profile for door in doors if door.route.nearest.profile}
    return assistants_with(store, bound)


def assistants_with(store: TenantStore, wanted: set[ProfileId]) -> list[Profile]:
    """These profiles and teams, and all that they can bring in."""
    found: dict[ProfileId, Profile] = {}
    while wanted:
        found |= store.profiles.by_id(wanted)
        named = [p.team.members if p.team else p.consults for p in found.values()]
        wanted = {other for others in named for other in others} - found.keys()
    return list(found.values())


def standings_in(store: TenantStore, compartment: Compartment) -> list[tuple[Profile, BlockAccess]]:
    """Each profile that can answer there, alone or for a team, and whose blocks it then has."""
    profiles = {p.id: p for p in assistants_at(store, inbound_routes(store, compartment))}
    standings = {p.id: BlockAccess([p.id]) for p in profiles.values() if not p.team}
    for profile in profiles.values():
        if team := profile.team:
            for stage in team.stages:
                standings[stage.profile] = BlockAccess([stage.profile, profile.id], team.workers)
    return [(profiles[member], standing) for member, standing in standings.items()]
