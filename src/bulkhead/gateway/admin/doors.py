"""The places that lead into a compartment, and the assistants that work there."""

from dataclasses import dataclass

from bulkhead.gateway.admin.describe import compartment_of
from bulkhead.gateway.admin.spots import chain_on_record
from bulkhead.gateway.memory.blocks import Standing
from bulkhead.gateway.store.handle import now
from bulkhead.gateway.store.transaction import TenantStore
from bulkhead.routing import edits
from bulkhead.routing.bindings import Compartment, Profile, Target
from bulkhead.routing.envelopes import Audience
from bulkhead.routing.ids import Platform, ProfileId
from bulkhead.routing.places import Place, PlaceKind
from bulkhead.routing.roles import Tenant
from bulkhead.routing.routes import Route, find_route


@dataclass(frozen=True, slots=True)
class Door:
    place: Place
    route: Route


def doors_of(store: TenantStore, compartment: Compartment) -> list[Door]:
    """Paused ones count, since `resume` asks nobody."""
    places = [binding.place for binding in store.bindings.naming(compartment.id)]
    places += store.compartments.made_for(compartment.id)
    for channel in [place for place in places if place.kind is PlaceKind.CHANNEL]:
        places += [b.place for b in store.bindings.within(channel) if edits.is_live(b)]
    # A thread's own binding can follow a wide one, through a channel that has no record.
    for space in dict.fromkeys(place.space for place in places if place.is_wide):
        places += [b.place for b in store.bindings.set_up(space) if b.target is Target.PARENT]
    doors = []
    for place in dict.fromkeys(places):
        chain = chain_on_record(store, place)
        records = {at: edits.resume(b, now()) for at, b in store.bindings.along(chain).items()}
        route = find_route(chain, records)
        if isinstance(route, Route) and compartment_of(store, route) == compartment:
            doors.append(Door(place, route))
    return doors


def outsiders_read(store: TenantStore, tenant: Tenant, compartment: Compartment) -> bool:
    """As far as the records say. Each turn judges again by what the platform says."""
    if compartment.audience is Audience.EXTERNAL:
        return True
    for door in doors_of(store, compartment):
        is_public = any(b.readers and not b.readers.private for b in door.route.walked)
        on_discord = door.place.space.platform is Platform.DISCORD
        if door.route.admit.invites_outsiders or (on_discord and tenant.staff_roles and is_public):
            return True
    return False


def assistants_at(store: TenantStore, doors: list[Door]) -> list[Profile]:
    """The bound profiles and teams, and all that those can bring in."""
    found: dict[ProfileId, Profile] = {}
    wanted = {door.route.nearest.profile for door in doors if door.route.nearest.profile}
    while wanted:
        found |= store.profiles.by_id(wanted)
        named = [p.team.members if p.team else p.consults for p in found.values()]
        wanted = {other for others in named for other in others} - found.keys()
    return list(found.values())


def standings_in(store: TenantStore, compartment: Compartment) -> list[tuple[Profile, Standing]]:
    """Each profile that can answer there, alone or for a team, and whose blocks it then has."""
    profiles = {p.id: p for p in assistants_at(store, doors_of(store, compartment))}
    standings = {p.id: Standing([p.id]) for p in profiles.values() if not p.team}
    for profile in profiles.values():
        if team := profile.team:
            for stage in team.stages:
                standings[stage.profile] = Standing([stage.profile, profile.id], team.workers)
    return [(profiles[member], standing) for member, standing in standings.items()]
