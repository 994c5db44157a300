"""The tree of places, and how one place is routed."""

from collections import Counter

from bulkhead.gateway.contracts.pages import (
    Link,
    Missing,
    Page,
    View,
    Visit,
)
from bulkhead.gateway.contracts.pagination import Pagination
from bulkhead.gateway.contracts.place_names import PlaceNames
from bulkhead.gateway.db.stores import TenantStore
from bulkhead.gateway.features.bindings.binder import PER
from bulkhead.gateway.features.bindings.forms import of_place
from bulkhead.gateway.features.bindings.place_tree import (
    Chain,
    Status,
    effective_route_of,
    with_ancestors,
)
from bulkhead.gateway.features.bindings.place_tree_cache import Trees
from bulkhead.gateway.services.routes.describe import Describer, compartment_of
from bulkhead.gateway.services.routes.finding import usable_profiles
from bulkhead.gateway.services.routes.place_arguments import chain_on_record
from bulkhead.gateway.services.routes.written_places import read_place
from bulkhead.routing import edits
from bulkhead.routing.bindings import Respond
from bulkhead.routing.ids import MalformedId
from bulkhead.routing.places import Place
from bulkhead.routing.routes import records_along
from bulkhead.routing.suspensions import Unit, states_of

_ROWS = 200
_TREES = Trees()


def tree(visit: Visit) -> View:
    viewer, names = visit.viewer, visit.names
    typed, wanted = visit.parameter("q"), visit.parameter("status")
    words, space = typed.casefold().split(), viewer.confined_to

    store = visit.store
    rows = _TREES.rows(store, viewer.tenant.id, space, names)
    found = [row for row in rows if row.matches(words)] if words else rows
    counts = Counter(row.effective.status for row in found)
    if wanted in list(Status):
        found = [row for row in found if row.effective.status == wanted]
    pagination = Pagination.asked_for(visit, len(found), _ROWS)
    shown = pagination.of(found)
    return View(
        "bindings/routes.html",
        q=typed,
        wanted=wanted if wanted in list(Status) else "",
        counts={status: counts[status] for status in Status},
        pagination=pagination,
        rows=with_ancestors(shown),
        made_here={each.id for each in store.catalogue.headings(space)} if space else (),
        matching=set(shown),
        written=_own_place(typed, names),
        suspended=_suspended(store),
    )


def explain(visit: Visit) -> View:
    viewer, names = visit.viewer, visit.names
    place = _own_place(visit.parameter("place"), names)
    if place is None:
        raise Missing

    store = visit.store
    chain = _chain_of(store, names, place)
    bindings = store.bindings.along(chain)
    records, channel = records_along(chain, bindings), place.without_thread
    known = names.channels.get(channel) or bindings.get(channel)
    effective = effective_route_of(chain, bindings, known.readers if known else None)
    return View(
        "bindings/place.html",
        place=place,
        own=records[0],
        seen=of_place(store, records[0]),
        records=records,
        readers=known and known.readers,
        effective=effective,
        describe=Describer(store, records),
        compartment=effective.route and compartment_of(store, effective.route),
        suspended=_suspended(store),
        last=store.decisions.latest(channel),
        profiles=usable_profiles(store, viewer.confined_to),
        pers=[word for word, target in PER.items() if target in edits.TARGETS[place.kind]],
        responds=list(Respond),
        templates=list(store.templates.all()) if viewer.is_tenant_admin and place.is_wide else [],
    )


def _chain_of(store: TenantStore, names: PlaceNames, place: Place) -> Chain:
    if listed := names.channels.get(place.without_thread):
        return tuple(dict.fromkeys([place, *listed.chain]))
    return chain_on_record(store, place)


def _own_place(typed: str, names: PlaceNames) -> Place | None:
    try:
        place = read_place(typed)
    except MalformedId:
        return None
    return place if place.space in names.spaces else None


def _suspended(store: TenantStore) -> dict[str, str]:
    units = (Unit.SPACE, Unit.COMPARTMENT)
    return states_of([each for unit in units for each in store.suspensions.all(unit)])


PAGES = (
    Page("/routes", tree, link=Link("Routes", 10), names_places=True),
    Page("/routes/place", explain, names_places=True),
)
