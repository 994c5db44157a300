"""The transactions that an erasure is made of. A restore runs them too, to erase again."""

from bulkhead.gateway.db.queries.audit import AuditKind
from bulkhead.gateway.db.queries.links import Account
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.operations.erasure.person import PersonEraser
from bulkhead.gateway.operations.erasure.plan import Leaver, Person, Plan, dms_of
from bulkhead.gateway.operations.erasure.scrubs import ScrubsOwed
from bulkhead.gateway.operations.erasure.whole import CompartmentEraser, TenantEraser
from bulkhead.gateway.operations.erasure.winding_down import wind_down
from bulkhead.routing import edits
from bulkhead.routing.bindings import Compartment
from bulkhead.routing.ids import TenantId
from bulkhead.routing.places import Place, Space
from bulkhead.routing.roles import Tenant


def begin(tx: Transaction, tenant: TenantId, leaver: Leaver) -> Plan:
    """The tombstones come first, so that nothing old is read in while the rest is deleted."""
    done = wind_down(tx, tenant, leaver)
    match leaver:
        case Compartment() | Person():
            within = Place.dms if isinstance(leaver, Compartment) else Place.whole
            for account in dms_of(tx.tenant(tenant), leaver):
                # An imported account's space may be another tenant's, whose messages these are.
                enrolled = tx.tenants.of_space(account.space)
                if enrolled is None or enrolled.id == tenant:
                    tx.tombstones.lay(within(account.space), account.user)
        case Space():
            tx.tombstones.lay(Place.whole(leaver))
        case Tenant():
            for space in tx.tenants.spaces(tenant):
                tx.tombstones.lay(Place.whole(space))
    return done


def close(tenant: TenantId, place: Place, tx: Transaction) -> None:
    moment, bindings = tx.tenants.begin_edit(tenant), tx.tenant(tenant).bindings
    bindings.save(edits.close(bindings.at(place), moment, in_chat=True))


def remove_compartment(tx: Transaction, tenant: TenantId, compartment: Compartment) -> None:
    wind_down(tx, tenant, compartment)  # Somebody may have bound it again meanwhile.
    store, erased = tx.tenant(tenant), compartment.id
    # Its name is not kept, so these are how `apply` knows it in an old tenant file.
    places = map(str, {*store.bindings.places_of(erased), *store.compartments.made_for(erased)})
    names = [] if compartment.owner else [compartment.name, *store.names.former(erased)]
    store.audit.record(
        AuditKind.ERASURE,
        "compartment.erase",
        compartment=erased,
        places=sorted(places) or None,
        digests=[store.audit.digest(name) for name in names] or None,
    )
    CompartmentEraser(tx.handle(tenant, compartment.id)).erase()
    ScrubsOwed(tx).add()


def remove_accounts(tx: Transaction, tenant: TenantId, accounts: list[Account]) -> None:
    tx.tenants.begin_edit(tenant)
    store = tx.tenant(tenant)
    for account in accounts:
        store.links.forget(account.person)
        PersonEraser(tx.handle(tenant)).erase(account)
        store.audit.record(
            AuditKind.ERASURE, "person.erase", space=account.space, account=str(account)
        )
    ScrubsOwed(tx).add()


def remove_tenant(tx: Transaction, tenant: Tenant) -> None:
    for made_meanwhile in wind_down(tx, tenant.id, tenant).compartments:
        remove_compartment(tx, tenant.id, made_meanwhile)
    tx.tenant(tenant.id).audit.record(AuditKind.ERASURE, "tenant.erase")
    TenantEraser(tx.handle(tenant.id)).erase()
    ScrubsOwed(tx).add()
