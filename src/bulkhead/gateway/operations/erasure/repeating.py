"""Erases again, in a restore's own transaction, what was erased after its backup was made."""

from bulkhead.gateway.db.handle import CompartmentKey
from bulkhead.gateway.db.queries.links import Account
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.operations.erasure.person import Contributions, PersonEraser
from bulkhead.gateway.operations.erasure.plan import Person
from bulkhead.gateway.operations.erasure.record import Entry
from bulkhead.gateway.operations.erasure.removing import begin
from bulkhead.gateway.operations.erasure.scrubs import ScrubsOwed
from bulkhead.gateway.operations.erasure.whole import CompartmentEraser, TenantEraser
from bulkhead.routing.bindings import Compartment
from bulkhead.routing.ids import TenantId
from bulkhead.routing.roles import Tenant, parse_account


def erase_again(tx: Transaction, erasures: list[Entry]) -> None:
    """It records no second erasure, which a later restore would take for a new one."""
    for erasure in erasures:
        tenant = next((t for t in tx.tenants.all() if t.id == erasure["tenant_id"]), None)
        if tenant is None:
            continue
        if erasure["action"] == "tenant.erase":
            _erase_tenant(tx, tenant)
        elif erasure["action"] == "person.erase":
            _erase_account(tx, tenant.id, erasure["details"]["account"])
        elif found := tx.tenant(tenant.id).compartments.get(erasure["compartment_id"]):
            _erase_compartment(tx, tenant.id, found)
    if erasures:
        ScrubsOwed(tx).add()


def _erase_compartment(tx: Transaction, tenant: TenantId, compartment: Compartment) -> None:
    begin(tx, tenant, compartment)
    CompartmentEraser(tx.handle(tenant, compartment.id)).erase()


def _erase_account(tx: Transaction, tenant: TenantId, written: str) -> None:
    store, (space, user) = tx.tenant(tenant), parse_account(written)
    person = store.people.find_or_create(space, user)
    store.links.forget(person)  # If its partner was erased too, that has an entry of its own.
    for own in begin(tx, tenant, Person(person)).compartments:
        _erase_compartment(tx, tenant, own)
    for each in store.compartments.all():
        contributions = Contributions(tx.compartment(CompartmentKey(tenant, each.id)))
        contributions.erase([person], contributions.trace([person]))
    PersonEraser(tx.handle(tenant)).erase(Account(person, space, user))


def _erase_tenant(tx: Transaction, tenant: Tenant) -> None:
    for compartment in begin(tx, tenant.id, tenant).compartments:
        _erase_compartment(tx, tenant.id, compartment)
    TenantEraser(tx.handle(tenant.id)).erase()
