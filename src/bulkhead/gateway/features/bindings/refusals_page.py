"""Where people asked lately and were refused."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime

from bulkhead.gateway.contracts.pages import (
    Facts,
    Link,
    Page,
    View,
    Visit,
)
from bulkhead.gateway.contracts.place_names import PlaceNames
from bulkhead.gateway.db.queries.audit import AuditEntry, AuditFilter
from bulkhead.gateway.db.stores import TenantStore
from bulkhead.gateway.features.bindings.forms import of_place
from bulkhead.gateway.features.bindings.place_tree import EffectiveRoute, effective_route_of
from bulkhead.gateway.services.routes.finding import usable_profiles
from bulkhead.routing.places import Place, PlaceKind
from bulkhead.routing.routes import records_along

_REFUSALS_READ = 1_000
_PLACES_SHOWN = 50


@dataclass(frozen=True, slots=True)
class Refused:
    place: Place
    reason: str
    last: datetime
    times: int
    people: int
    effective: EffectiveRoute
    """As it is now."""
    seen: Facts


def show(visit: Visit) -> View:
    viewer, names = visit.viewer, visit.names

    store = visit.store
    alike = defaultdict(list)
    for entry in store.audit.latest(viewer.reader, AuditFilter(refusals=True), _REFUSALS_READ):
        if entry.place and entry.place.space in names.spaces:
            alike[_chain(entry.place, entry), entry.action].append(entry)
    latest = list(alike.items())[:_PLACES_SHOWN]
    return View(
        "bindings/refusals.html",
        refusals=[_summary(store, names, chain, entries) for (chain, _), entries in latest],
        profiles=usable_profiles(store, viewer.confined_to),
    )


def _chain(channel: Place, entry: AuditEntry) -> tuple[Place, ...]:
    """A thread counts as its channel, unless it had a binding of its own."""
    links = [(Place.parse(place), state) for place, state in entry.details["chain"]]
    chain = [p for p, state in links if p.kind is not PlaceKind.THREAD or state != "inherits"]
    return tuple(chain) or (channel,)


def _summary(
    store: TenantStore, names: PlaceNames, chain: tuple[Place, ...], entries: list[AuditEntry]
) -> Refused:
    listed = names.channels.get(chain[0].without_thread)
    bindings = store.bindings.along(chain)
    return Refused(
        place=chain[0],
        reason=entries[0].action,
        last=entries[0].at,
        times=len(entries),
        people=len({entry.actor for entry in entries}),
        effective=effective_route_of(chain, bindings, listed.readers if listed else None),
        seen=of_place(store, records_along(chain, bindings)[0]),
    )


PAGES = (Page("/refusals", show, link=Link("Refusals", 20), names_places=True),)
