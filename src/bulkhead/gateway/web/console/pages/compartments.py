"""The list of team compartments, and one compartment's places and openings."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from aiohttp import web

from bulkhead.gateway.contracts.pages import Missing, Page, Visit
from bulkhead.gateway.contracts.pagination import Pagination
from bulkhead.gateway.db.handle import CompartmentKey
from bulkhead.gateway.db.stores import CompartmentStore, TenantStore
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.features.usage.pages import WORDING
from bulkhead.gateway.operations.walls.openings import openings_of
from bulkhead.gateway.services.resolution.names import fold_name
from bulkhead.gateway.services.routes.inbound import inbound_routes_of_each
from bulkhead.gateway.services.secrets.vault import NAME
from bulkhead.gateway.services.spend.queries import (
    COMPARTMENT,
    Amount,
    Budgets,
    subject,
    this_month,
)
from bulkhead.gateway.web.console.names import names_for
from bulkhead.routing.bindings import Compartment
from bulkhead.routing.ids import CompartmentId
from bulkhead.routing.suspensions import Subject, Unit


@dataclass(frozen=True, slots=True)
class Opened:
    """A compartment that the viewer may see."""

    visit: Visit
    compartment: Compartment
    tenant: TenantStore
    store: CompartmentStore

    def render(self, tab: str, **values: Any) -> web.Response:
        return self.visit.render(
            f"compartment/{tab}.html",
            compartment=self.compartment,
            tallies=self.store.contents.tallies(),
            is_suspended=bool(_suspended(self.tenant, [self.compartment.id])),
            **values,
        )


def open_compartment(tx: Transaction, visit: Visit, wanted: str) -> Opened:
    """The pages' one way into a compartment. Raises `Missing`."""
    tenant, key = visit.viewer.tenant.id, CompartmentId(wanted)
    compartment = tx.tenant(tenant).compartments.by_id([key]).get(key)
    if compartment is None or not visit.viewer.sees(compartment):
        raise Missing
    store = tx.compartment(CompartmentKey(tenant, compartment.id))
    return Opened(visit, compartment, tx.tenant(tenant), store)


async def list_all(visit: Visit) -> web.Response:
    viewer, wanted, names = visit.viewer, fold_name(visit.parameter("q")), await names_for(visit)

    def read(tx: Transaction) -> web.Response:
        store, space = tx.tenant(viewer.tenant.id), viewer.confined_to
        leaf = Pagination.asked_for(visit, store.catalogue.count(space, wanted))
        listed = store.catalogue.page(space, wanted, offset=leaf.offset, limit=leaf.size)
        ids = [compartment.id for compartment in listed]
        totals = Budgets(store).totals(this_month(), [subject(COMPARTMENT, each) for each in ids])
        held = {(each.compartment, each.block) for each in store.catalogue.holdings(ids)}
        return visit.render(
            "compartments.html",
            q=visit.parameter("q"),
            leaf=leaf,
            compartments=listed,
            personal=store.catalogue.count_personal() if viewer.is_tenant_admin else 0,
            doors=inbound_routes_of_each(store, ids),
            blocks=Counter(compartment for compartment, _ in held),
            spent={each: totals.get(subject(COMPARTMENT, each), Amount()) for each in ids},
            suspended=_suspended(store, ids),
            names=names,
            **WORDING,
        )

    return await visit.db.read(read)


async def show(visit: Visit) -> web.Response:
    names = await names_for(visit)

    def read(tx: Transaction) -> web.Response:
        opened = open_compartment(tx, visit, visit.parameter("compartment"))
        openings = openings_of(tx, visit.viewer.tenant.id, opened.compartment)
        leaf = Pagination.asked_for(visit, len(openings.doors), size=20)
        doors = leaf.of(openings.doors)
        bound = {door.route.nearest.profile for door in doors if door.route.nearest.profile}
        spender = subject(COMPARTMENT, opened.compartment.id)
        budgets = Budgets(opened.tenant)
        return opened.render(
            "overview",
            openings=openings,
            leaf=leaf,
            doors=doors,
            records=opened.tenant.entrances.records(
                {binding.place for door in doors for binding in door.route.walked}
            ),
            profiles=opened.tenant.profiles.by_id(bound),
            secrets=[
                (secret.name, secret.set_by, secret.set_at)
                for secret in opened.store.secrets.all()
                if NAME.fullmatch(secret.name)
            ],
            spent=budgets.totals(this_month(), [spender]).get(spender, Amount()),
            cap=budgets.caps([spender]).get(spender),
            names=names,
            **WORDING,
        )

    return await visit.db.read(read)


def _suspended(store: TenantStore, ids: list[CompartmentId]) -> set[str]:
    subjects = [Subject(Unit.COMPARTMENT, each) for each in ids]
    return {suspension.subject.id for suspension in store.suspensions.of(*subjects)}


PAGES = (
    Page("/compartments", list_all, label="Compartments"),
    Page("/compartments/{compartment}", show),
)
