"""A tenant's places as a tree, each with what its bindings come to."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum

from bulkhead.gateway.contracts.place_names import PlaceNames
from bulkhead.gateway.db.handle import now
from bulkhead.gateway.db.queries.catalogue import Heading
from bulkhead.gateway.db.stores import TenantStore
from bulkhead.routing import edits
from bulkhead.routing.bindings import Binding, Hold, State, Target
from bulkhead.routing.decisions import Reason
from bulkhead.routing.envelopes import Audience, Readers
from bulkhead.routing.places import Place, PlaceKind, Space
from bulkhead.routing.routes import Route, find_route

Chain = tuple[Place, ...]

_SIBLING_ORDER = {PlaceKind.DMS: 0, PlaceKind.CHANNEL: 1, PlaceKind.CATEGORY: 2}


class Status(StrEnum):
    OWN = "own"
    INHERITED = "inherited"
    PAUSED = "paused"
    CLOSED = "closed"
    UNBOUND = "unbound"


@dataclass(frozen=True, slots=True)
class EffectiveRoute:
    status: Status
    route: Route | None = None
    because: str = ""
    """What the status alone does not say."""


@dataclass(slots=True, eq=False)
class Row:
    place: Place
    name: str
    parent: "Row | None"
    readers: Readers | None
    effective: EffectiveRoute
    profile: str = ""
    target: Target | None = None
    compartment: Heading | None = None
    """For a paused place, these three are what `resume` would bring back."""

    @property
    def ancestors(self) -> list["Row"]:
        return [*self.parent.ancestors, self.parent] if self.parent else []

    def matches(self, words: Sequence[str]) -> bool:
        compartment = self.compartment.name if self.compartment else ""
        text = f"{self.name} {self.place} {self.profile} {compartment}".casefold()
        return all(word in text for word in words)


def effective_route_of(
    chain: Chain, records: Mapping[Place, Binding], readers: Readers | None
) -> EffectiveRoute:
    route = find_route(chain, records)
    if route is Reason.UNBOUND:
        return EffectiveRoute(Status.UNBOUND)
    if isinstance(route, Reason):
        return _stopped(chain, records)
    if any(readers and b.readers and readers.wider_than(b.readers) for b in route.walked):
        return EffectiveRoute(Status.PAUSED, because="more people read it than before")
    if readers and readers.audience is Audience.EXTERNAL and route.supplier.place.is_wide:
        return EffectiveRoute(Status.UNBOUND, because="a shared channel needs a binding of its own")
    is_own = route.nearest is route.walked[0]
    because = "muted" if route.is_muted else ""
    return EffectiveRoute(Status.OWN if is_own else Status.INHERITED, route, because)


def rows_of(store: TenantStore, names: PlaceNames, confined_to: Space | None) -> list[Row]:
    """Parents come before their children. It takes a fixed number of queries."""
    records = {binding.place: binding for binding in store.bindings.known(confined_to)}
    chains = _chains(store, names, records)
    children = defaultdict(list)
    for place, chain in chains.items():
        children[_parent(chain)].append(place)
    profiles = {profile.id: profile.name for profile in store.profiles.all()}
    compartment_of = _compartment_finder(store)

    def branch(parent: Row | None) -> Iterator[Row]:
        named = [(names.short(p), p) for p in children.get(parent.place if parent else None, ())]
        named.sort(key=lambda pair: (_SIBLING_ORDER.get(pair[1].kind, 0), pair[0].casefold()))
        for name, place in named:
            readers = parent.readers if parent and place.thread else _readers(place, names, records)
            effective = effective_route_of(chains[place], records, readers)
            row = Row(place, name, parent, readers, effective)
            if route := effective.route or _once_resumed(effective, chains[place], records):
                row.target, row.compartment = route.supplier.target, compartment_of(route)
                if route.nearest.profile and row.target is not Target.DOOR:
                    row.profile = profiles[route.nearest.profile]
            yield row
            if place in children:
                yield from branch(row)

    return list(branch(None))


def with_ancestors(rows: Sequence[Row]) -> list[Row]:
    return list(dict.fromkeys(each for row in rows for each in (*row.ancestors, row)))


def _chains(
    store: TenantStore, names: PlaceNames, records: Mapping[Place, Binding]
) -> dict[Place, Chain]:
    """For each place worth showing. Nothing says that a private channel exists but its record."""
    chains: dict[Place, Chain] = {}
    wholes = {space: Place.whole(space) for space in names.spaces}
    recorded = [p for p, b in records.items() if p.space in wholes and _is_worth_showing(b)]
    channels = {place.without_thread for place in recorded if place.channel}
    for place, listed in names.channels.items():
        if place in channels or (listed.joined and not listed.readers.private):
            chains[place] = listed.chain
    unlisted = channels - chains.keys()
    above = store.entrances.wider_places(
        [place for place in unlisted if place.space.traits.has_categories]
    )
    chains |= {place: (place, *(above.get(place) or [wholes[place.space]])) for place in unlisted}
    chains |= {place: (place, *chains[place.without_thread]) for place in recorded if place.thread}
    for place in [*recorded, *{chain[-2] for chain in chains.values()}]:
        if place.kind is PlaceKind.CATEGORY:
            chains[place] = (place, wholes[place.space])
    for space, whole in wholes.items():
        chains |= {whole: (whole,), Place.dms(space): (Place.dms(space),)}
    return chains


def _is_worth_showing(binding: Binding) -> bool:
    return binding.state is not State.INHERITS or binding.muted or not binding.place.thread


def _parent(chain: Chain) -> Place | None:
    if chain[0].kind is PlaceKind.DMS:  # They inherit nothing, but belong to their space.
        return Place.whole(chain[0].space)
    return chain[1] if chain[1:] else None


def _readers(place: Place, names: PlaceNames, records: Mapping[Place, Binding]) -> Readers | None:
    known = names.channels.get(place) or records.get(place)
    return known.readers if known else None


def _stopped(chain: Chain, records: Mapping[Place, Binding]) -> EffectiveRoute:
    bindings = (records[place] for place in chain if place in records)
    stopper = next(b for b in bindings if b.state in (State.CLOSED, State.PAUSED))
    because = ""
    if stopper.place != chain[0]:
        because = f"with its {stopper.place.kind}"
    elif stopper.hold is Hold.WIDENED:
        because = "more people read it than before"
    elif stopper.hold is Hold.ARCHIVED:
        because = "while it is archived"
    return EffectiveRoute(
        Status.CLOSED if stopper.state is State.CLOSED else Status.PAUSED, None, because
    )


def _once_resumed(
    effective: EffectiveRoute, chain: Chain, records: Mapping[Place, Binding]
) -> Route | None:
    if effective.status is not Status.PAUSED:
        return None
    resumed = {place: edits.resume(records[place], now()) for place in chain if place in records}
    route = find_route(chain, resumed)
    return route if isinstance(route, Route) else None


def _compartment_finder(store: TenantStore) -> Callable[[Route], Heading | None]:
    teams = {heading.id: heading for heading in store.catalogue.headings(None)}
    slots = store.compartments.channel_slots()

    def find(route: Route) -> Heading | None:
        found = route.supplier.compartment
        if slot := route.slot:
            found = slots.get((str(slot.place), str(slot.binding), slot.epoch))
        return teams.get(found) if found else None

    return find
