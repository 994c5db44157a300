"""The tree of places, and how one place is routed."""

from collections import Counter

from aiohttp import web

from bulkhead.gateway.contracts.pages import Missing, Page, Visit
from bulkhead.gateway.contracts.pagination import Pagination
from bulkhead.gateway.db.stores import TenantStore
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.features.bindings.binder import PER
from bulkhead.gateway.features.bindings.place_tree import Chain, Status, outlook_of, with_ancestors
from bulkhead.gateway.services.routes.describe import Describer, compartment_of
from bulkhead.gateway.services.routes.finding import usable_profiles
from bulkhead.gateway.services.routes.place_arguments import chain_on_record
from bulkhead.gateway.services.routes.written_places import read_place
from bulkhead.gateway.web.console import facts
from bulkhead.gateway.web.console.names import Names, names_for
from bulkhead.routing import edits
from bulkhead.routing.bindings import Respond
from bulkhead.routing.ids import MalformedId
from bulkhead.routing.places import Place
from bulkhead.routing.routes import records_along
from bulkhead.routing.suspensions import Unit

_ROWS = 200


async def tree(visit: Visit) -> web.Response:
    viewer, names = visit.viewer, await names_for(visit)
    typed, wanted = visit.parameter("q"), visit.parameter("status")
    words, space = typed.casefold().split(), viewer.confined_to

    def read(tx: Transaction) -> web.Response:
        store = tx.tenant(viewer.tenant.id)
        rows = visit.trees.rows(tx, viewer.tenant.id, space, names)
        found = [row for row in rows if row.matches(words)] if words else rows
        counts = Counter(row.outlook.status for row in found)
        if wanted in list(Status):
            found = [row for row in found if row.outlook.status == wanted]
        leaf = Pagination.asked_for(visit, len(found), _ROWS)
        shown = leaf.of(found)
        return visit.render(
            "routes.html",
            q=typed,
            wanted=wanted if wanted in list(Status) else "",
            counts={status: counts[status] for status in Status},
            leaf=leaf,
            rows=with_ancestors(shown),
            made_here={each.id for each in store.catalogue.headings(space)} if space else (),
            matching=set(shown),
            written=_own_place(typed, names),
            suspended=_suspended(store),
            names=names,
        )

    return await visit.db.read(read)


async def explain(visit: Visit) -> web.Response:
    viewer, names = visit.viewer, await names_for(visit)
    place = _own_place(visit.parameter("place"), names)
    if place is None:
        raise Missing

    def read(tx: Transaction) -> web.Response:
        store = tx.tenant(viewer.tenant.id)
        chain = _chain_of(store, names, place)
        bindings = store.bindings.along(chain)
        records, channel = records_along(chain, bindings), place.without_thread
        known = names.channels.get(channel) or bindings.get(channel)
        outlook = outlook_of(chain, bindings, known.readers if known else None)
        return visit.render(
            "place.html",
            place=place,
            own=records[0],
            seen=facts.of_place(store, records[0]),
            records=records,
            readers=known and known.readers,
            outlook=outlook,
            describe=Describer(store, records),
            compartment=outlook.route and compartment_of(store, outlook.route),
            suspended=_suspended(store),
            last=store.decisions.latest(channel),
            profiles=usable_profiles(store, viewer.confined_to),
            pers=[word for word, target in PER.items() if target in edits.TARGETS[place.kind]],
            responds=list(Respond),
            names=names,
        )

    return await visit.db.read(read)


def _chain_of(store: TenantStore, names: Names, place: Place) -> Chain:
    if listed := names.channels.get(place.without_thread):
        return tuple(dict.fromkeys([place, *listed.chain]))
    return chain_on_record(store, place)


def _own_place(typed: str, names: Names) -> Place | None:
    try:
        place = read_place(typed)
    except MalformedId:
        return None
    return place if place.space in names.spaces else None


def _suspended(store: TenantStore) -> set[str]:
    units = (Unit.SPACE, Unit.COMPARTMENT)
    return {each.subject.id for unit in units for each in store.suspensions.all(unit)}


PAGES = (Page("/routes", tree, label="Routes"), Page("/routes/place", explain))
