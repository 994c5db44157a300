"""Works out what winding down a compartment, a person, a space or a tenant would stop."""

from dataclasses import dataclass
from typing import Any, assert_never

from bulkhead.gateway.contracts.leaving import Leaving, Ongoing
from bulkhead.gateway.db.handle import CompartmentKey
from bulkhead.gateway.db.queries.inbox import InboxItem, Stage
from bulkhead.gateway.db.queries.links import Account
from bulkhead.gateway.db.queries.private_doors import private_doors_of
from bulkhead.gateway.db.stores import TenantStore
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.features.installed import LEAVING
from bulkhead.gateway.operations.erasure.dependents import Dependents
from bulkhead.routing.bindings import Compartment, Slot, State
from bulkhead.routing.edits import is_live
from bulkhead.routing.ids import CompartmentId, PersonId, TenantId
from bulkhead.routing.places import Place, Space
from bulkhead.routing.roles import Tenant


@dataclass(frozen=True, slots=True)
class Person:
    id: PersonId


Leaver = Compartment | Person | Space | Tenant


@dataclass(frozen=True, slots=True, kw_only=True)
class Plan:
    """All but `compartments` is what is still to do, so it empties once it is carried out."""

    compartments: list[Compartment]
    """Those that leave whole."""
    places: list[Place]
    dms: list[Account]
    runs: list[InboxItem]
    approvals: int
    secrets: int
    sign_ins: list[tuple[CompartmentKey, str]]
    """The tool servers to which a person has lent their own account for a team."""
    ongoing: list[tuple[Ongoing[Any], CompartmentKey, Any]]
    """What the features would end: each with its kind, and its compartment."""


def plan_for(tx: Transaction, tenant: TenantId, leaver: Leaver) -> Plan:
    store = tx.tenant(tenant)
    whole = _compartments(store, leaver)
    ids = {compartment.id for compartment in whole}
    runs = _runs(tx, tenant, leaver, ids)
    return Plan(
        compartments=whole,
        places=_places(store, leaver, whole),
        dms=[
            each
            for each in dms_of(store, leaver)
            if not store.closed_dms.has(each.space, each.user)
        ],
        runs=runs,
        approvals=sum(_approvals_waiting(tx, item) for item in runs),
        secrets=sum(len(tx.compartment(CompartmentKey(tenant, id)).secrets.all()) for id in ids),
        sign_ins=_sign_ins(tx, tenant, leaver) if isinstance(leaver, Person) else [],
        ongoing=_ongoing(tx, tenant, leaver, ids),
    )


def dms_of(store: TenantStore, leaver: Leaver) -> list[Account]:
    """For a space or a tenant there are none: the binding of all its DMs closes."""
    match leaver:
        case Person(person):
            return store.links.accounts(person)
        case Compartment(owner=owner) if owner:
            linked = store.links.accounts(owner)
            return [each for each in linked if store.links.of(each.person).keeper == owner]
    return []


def _compartments(store: TenantStore, leaver: Leaver) -> list[Compartment]:
    match leaver:
        case Compartment():
            return list(store.compartments.by_id([leaver.id]).values())
        case Person(person):
            return store.links.personal_compartments(person)
        case Space():
            made_there = [each for each in store.compartments.all() if each.made_in == leaver]
            return [each for each in made_there if _spaces_using(store, each) <= {leaver}]
        case Tenant():
            return store.compartments.all()
        case _:
            assert_never(leaver)


def _spaces_using(store: TenantStore, compartment: Compartment) -> set[Space]:
    if compartment.owner:
        return {account.space for account in dms_of(store, compartment)}
    return {binding.place.space for binding in store.bindings.naming(compartment.id)}


def _places(store: TenantStore, leaver: Leaver, whole: list[Compartment]) -> list[Place]:
    if isinstance(leaver, Space | Tenant):
        everywhere = store.bindings.set_up(leaver if isinstance(leaver, Space) else None)
        return [each.place for each in everywhere if each.state in (State.ACTIVE, State.PAUSED)]
    doors = [private_doors_of(store.bindings, account) for account in dms_of(store, leaver)]
    places = [door.place for of_account in doors for door in of_account]
    for compartment in whole:
        places += [binding.place for binding in store.bindings.naming(compartment.id)]
        slots = Dependents(store).latest_slots(compartment.id)
        places += [slot.place for slot in slots if _is_in_use(store, slot)]
    return places


def _is_in_use(store: TenantStore, slot: Slot) -> bool:
    """Whether its place still leads to it, and so would have another made in its stead."""
    chain = [slot.place, slot.place.without_thread, slot.binding]
    records = store.bindings.along(chain)
    own = store.bindings.at(slot.place)
    if own.state is State.CLOSED or not is_live(records[slot.binding]):
        return False
    return all(record.epoch <= slot.epoch for record in records.values())


def _runs(
    tx: Transaction, tenant: TenantId, leaver: Leaver, ids: set[CompartmentId]
) -> list[InboxItem]:
    store = tx.tenant(tenant)
    linked = store.links.accounts(leaver.id) if isinstance(leaver, Person) else []
    accounts = [(account.space, account.user) for account in linked]
    return [
        item
        for item in map(tx.inbox.get, Dependents(store).open_turns())
        if item.compartment.id in ids or item.space == leaver or (item.space, item.user) in accounts
        if item.stage is Stage.DELIVERING or item.halt is None
    ]


def _ongoing(
    tx: Transaction, tenant: TenantId, leaver: Leaver, ids: set[CompartmentId]
) -> list[tuple[Ongoing[Any], CompartmentKey, Any]]:
    store = tx.tenant(tenant)
    leaving = Leaving(
        compartments=frozenset(ids),
        persons=store.links.persons(leaver.id) if isinstance(leaver, Person) else (),
        space=leaver if isinstance(leaver, Space) else None,
    )
    found = []
    for kind in (kind for hooks in LEAVING for kind in hooks.ongoing):
        for compartment in sorted(kind.where(store, leaving)):
            key = CompartmentKey(tenant, compartment)
            found += [(kind, key, each) for each in kind.find(tx.compartment(key), leaving)]
    return found


def losses_outside(store: TenantStore, compartments: list[Compartment]) -> list[str]:
    """What erasing them deletes elsewhere, as phrases."""
    ids = frozenset(compartment.id for compartment in compartments)
    return [loss for hooks in LEAVING if hooks.losses for loss in hooks.losses(store, ids)]


def _sign_ins(
    tx: Transaction, tenant: TenantId, person: Person
) -> list[tuple[CompartmentKey, str]]:
    store = tx.tenant(tenant)
    accounts = [str(account) for account in store.links.accounts(person.id)]
    return [
        (key, secret.name.split("/")[1])
        for key in (CompartmentKey(tenant, team.id) for team in store.compartments.teams())
        for secret in tx.compartment(key).secrets.all()
        if secret.name.startswith("connected/") and secret.set_by in accounts
    ]


def _approvals_waiting(tx: Transaction, item: InboxItem) -> int:
    waiting = tx.compartment(item.compartment).approvals.pending()
    return sum(approval.turn == item.turn for approval in waiting)
