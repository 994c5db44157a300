"""Suspending, resuming and offboarding a compartment, a person or a space."""

from collections.abc import Iterable
from contextlib import suppress

from bulkhead.gateway.base.refusal import Refusal
from bulkhead.gateway.contracts.commands import Call
from bulkhead.gateway.contracts.pages import (
    Facts,
    Form,
    Link,
    Missing,
    Page,
    View,
    Visit,
)
from bulkhead.gateway.contracts.pagination import Pagination
from bulkhead.gateway.db.queries.links import Account
from bulkhead.gateway.db.stores import TenantStore
from bulkhead.gateway.operations.lifecycle import targets
from bulkhead.gateway.operations.lifecycle.parties import (
    Party,
    by_subject,
    describe_state,
    of_compartment,
    of_person,
    of_space,
)
from bulkhead.routing.ids import MalformedId
from bulkhead.routing.places import Space
from bulkhead.routing.suspensions import ADMIN_CAUSES, Suspension, Unit


def show(visit: Visit) -> View:
    party = _named(visit)
    return _one(visit, party) if party else _all(visit)


def _all(visit: Visit) -> View:
    store, wanted = visit.store, visit.parameter("q")
    held = by_subject([*store.suspensions.all(Unit.SPACE), *store.suspensions.all(Unit.ACCOUNT)])
    called = store.names.of_people()
    accounts = [
        each
        for each in _accounts(visit)
        if wanted.casefold() in f"{each} {called.get(each.person, '')}".casefold()
    ]
    accounts.sort(key=lambda each: str(each) not in held)
    pagination = Pagination.asked_for(visit, len(accounts))
    return View(
        "lifecycle.html",
        q=wanted,
        pagination=pagination,
        spaces=visit.spaces,
        accounts=pagination.of(accounts),
        called={**called, **store.names.of_spaces()},
        state=lambda each: describe_state(held.get(str(each), ()), visit.viewer.confined_to),
    )


def _one(visit: Visit, party: Party) -> View:
    held = visit.store.suspensions.of(*party.subjects)
    return View(
        "party.html",
        party=party,
        seen=of_service(held, visit.viewer.confined_to),
        state=describe_state(held, visit.viewer.confined_to),
        can_resume=any(each.cause in ADMIN_CAUSES for each in held),
        can_export=visit.settings.exports is not None,
    )


def _named(visit: Visit) -> Party | None:
    if typed := visit.parameter("compartment"):
        return of_compartment(visit.open(typed).compartment)
    if typed := visit.parameter("space"):
        parties = [of_space(each) for each in visit.spaces if str(each) == typed]
    elif typed := visit.parameter("person"):
        store = visit.store
        parties = [of_person(store, each) for each in _accounts(visit) if str(each) == typed]
    else:
        return None
    if not parties:
        raise Missing
    return parties[0]


def _accounts(visit: Visit) -> list[Account]:
    viewer = visit.viewer
    return visit.store.names.accounts() if viewer.is_tenant_admin else []


def of_service(held: Iterable[Suspension], viewer: Space | None) -> Facts:
    return {"state": describe_state(held, viewer).replace("`", "")}


def _service_now(store: TenantStore, call: Call) -> Facts:
    values = call.values
    if "compartment" in values:
        party = of_compartment(targets.find_compartment(store, call, values["compartment"]))
    elif "person" in values:
        party = of_person(store, targets.find_person(store, call, values["person"]))
    else:
        party = of_space(_space_in(call))
    return of_service(store.suspensions.of(*party.subjects), call.confined_to)


def _space_in(call: Call) -> Space:
    """A form names a space by its id."""
    with suppress(MalformedId):
        space = Space.parse(call.values.get("space", ""))
        if call.confined_to in (None, space):
            return space
    raise Refusal("There is no such space. Choose one on the Lifecycle page.")


PAGES = (Page("/lifecycle", show, link=Link("Lifecycle", 110)),)
FORMS = (
    Form("compartment rename", _service_now, about=["compartment"], labels={"to": "New name"}),
    *(
        Form(f"{noun} {verb}", _service_now, about=[noun])
        for noun in ("compartment", "person", "space")
        for verb in ("suspend", "resume", "offboard")
    ),
)
