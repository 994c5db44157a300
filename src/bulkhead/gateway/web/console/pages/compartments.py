"""The list of team compartments, and one compartment's overview and tabs."""

from collections import Counter
from functools import partial

from bulkhead.gateway.contracts.pages import (
    Link,
    OpenCompartment,
    Page,
    Tab,
    View,
    Visit,
)
from bulkhead.gateway.contracts.pagination import Pagination
from bulkhead.gateway.db.stores import TenantStore
from bulkhead.gateway.features.installed import FEATURES
from bulkhead.gateway.operations.walls.openings import all_holdings
from bulkhead.gateway.services.resolution.names import fold_name
from bulkhead.gateway.services.routes.inbound import inbound_routes_of_each
from bulkhead.gateway.services.spend.queries import (
    COMPARTMENT,
    Amount,
    Budgets,
    subject,
    this_month,
)
from bulkhead.gateway.web.console.pages import reports
from bulkhead.routing.ids import CompartmentId
from bulkhead.routing.suspensions import Subject, Unit, states_of


def list_all(visit: Visit) -> View:
    viewer, wanted = visit.viewer, fold_name(visit.parameter("q"))

    store, space = visit.store, viewer.confined_to
    pagination = Pagination.asked_for(visit, store.catalogue.count(space, wanted))
    listed = store.catalogue.page(space, wanted, offset=pagination.offset, limit=pagination.size)
    ids = [compartment.id for compartment in listed]
    totals = Budgets(store).totals(this_month(), [subject(COMPARTMENT, each) for each in ids])
    held = {(each.compartment, each.block) for each in all_holdings(store, ids)}
    return View(
        "compartments.html",
        q=visit.parameter("q"),
        pagination=pagination,
        compartments=listed,
        personal=store.catalogue.count_personal() if viewer.is_tenant_admin else 0,
        doors=inbound_routes_of_each(store, ids),
        blocks=Counter(compartment for compartment, _ in held),
        spent={each: totals.get(subject(COMPARTMENT, each), Amount()) for each in ids},
        suspended=_suspended(store, ids),
    )


def _suspended(store: TenantStore, ids: list[CompartmentId]) -> dict[str, str]:
    subjects = [Subject(Unit.COMPARTMENT, each) for each in ids]
    return states_of(store.suspensions.of(*subjects))


def overview(visit: Visit, opened: OpenCompartment) -> View:
    pagination = Pagination.asked_for(visit, len(opened.routes), size=20)
    doors = pagination.of(opened.routes)
    bound = {door.route.nearest.profile for door in doors if door.route.nearest.profile}
    walked = {binding.place for door in doors for binding in door.route.walked}
    return View(
        "compartment/overview.html",
        pagination=pagination,
        doors=doors,
        records=visit.store.entrances.records(walked),
        profiles=visit.store.profiles.by_id(bound),
    )


def _show_tab(tab: Tab, visit: Visit) -> View:
    opened = visit.open(visit.parameter("compartment"))
    view = tab.show(visit, opened)
    view.values |= {
        "compartment": opened.compartment,
        "out_of_service": opened.out_of_service,
        "tab": "/".join(tab.path.split("/")[:2]),
        "tabs": [
            (each.path, each.link.label, each.count(opened.store) if each.count else 0)
            for each in _TABS
            if each.link and visit.viewer.role >= each.role
        ],
    }
    return view


_TABS = sorted(
    [
        Tab("", overview, link=Link("Overview", 0), names_places=True),
        *reports.TABS,
        *(tab for feature in FEATURES for tab in feature.tabs),
    ],
    key=lambda tab: tab.link.position if tab.link else 0,
)
PAGES = (
    Page("/compartments", list_all, link=Link("Compartments", 40), names_places=True),
    *(
        Page(
            "/compartments/{compartment}" + tab.path,
            partial(_show_tab, tab),
            tab.role,
            names_places=tab.names_places,
        )
        for tab in _TABS
    ),
)
