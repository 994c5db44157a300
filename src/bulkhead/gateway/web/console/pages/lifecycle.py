"""Suspending, resuming and offboarding a compartment, a person or a space."""

from aiohttp import web

from bulkhead.gateway.contracts.pages import Missing, Page, Visit
from bulkhead.gateway.contracts.pagination import Pagination
from bulkhead.gateway.db.queries.links import Account
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.operations.lifecycle.parties import (
    Party,
    by_subject,
    describe_state,
    of_compartment,
    of_person,
    of_space,
)
from bulkhead.gateway.web.console import facts
from bulkhead.gateway.web.console.pages.compartments import open_compartment
from bulkhead.routing.places import Space
from bulkhead.routing.suspensions import ADMIN_CAUSES, Unit


async def show(visit: Visit) -> web.Response:
    def read(tx: Transaction) -> web.Response:
        party = _named(tx, visit)
        return _one(tx, visit, party) if party else _all(tx, visit)

    return await visit.db.read(read)


def _all(tx: Transaction, visit: Visit) -> web.Response:
    store, wanted = tx.tenant(visit.viewer.tenant.id), visit.parameter("q")
    held = by_subject([*store.suspensions.all(Unit.SPACE), *store.suspensions.all(Unit.ACCOUNT)])
    called = store.names.of_people()
    accounts = [
        each
        for each in _accounts(tx, visit)
        if wanted.casefold() in f"{each} {called.get(each.person, '')}".casefold()
    ]
    accounts.sort(key=lambda each: str(each) not in held)
    leaf = Pagination.asked_for(visit, len(accounts))
    return visit.render(
        "lifecycle.html",
        q=wanted,
        leaf=leaf,
        spaces=_spaces(tx, visit),
        accounts=leaf.of(accounts),
        called={**called, **store.names.of_spaces()},
        state=lambda each: describe_state(held.get(str(each), ()), visit.viewer.confined_to),
    )


def _one(tx: Transaction, visit: Visit, party: Party) -> web.Response:
    held = tx.tenant(visit.viewer.tenant.id).suspensions.of(*party.subjects)
    return visit.render(
        "party.html",
        party=party,
        seen=facts.of_service(held, visit.viewer.confined_to),
        state=describe_state(held, visit.viewer.confined_to),
        can_resume=any(each.cause in ADMIN_CAUSES for each in held),
        can_export=visit.runtime.settings.exports is not None,
    )


def _named(tx: Transaction, visit: Visit) -> Party | None:
    if typed := visit.parameter("compartment"):
        return of_compartment(open_compartment(tx, visit, typed).compartment)
    if typed := visit.parameter("space"):
        parties = [of_space(each) for each in _spaces(tx, visit) if str(each) == typed]
    elif typed := visit.parameter("person"):
        store = tx.tenant(visit.viewer.tenant.id)
        parties = [of_person(store, each) for each in _accounts(tx, visit) if str(each) == typed]
    else:
        return None
    if not parties:
        raise Missing
    return parties[0]


def _spaces(tx: Transaction, visit: Visit) -> list[Space]:
    viewer = visit.viewer
    return [s for s in tx.tenants.spaces(viewer.tenant.id) if viewer.confined_to in (None, s)]


def _accounts(tx: Transaction, visit: Visit) -> list[Account]:
    viewer = visit.viewer
    return tx.tenant(viewer.tenant.id).names.accounts() if viewer.is_tenant_admin else []


PAGES = (Page("/lifecycle", show, label="Lifecycle"),)
