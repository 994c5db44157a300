"""Reads what a link between accounts means for one of them."""

from bulkhead.gateway.db.stores import TenantStore
from bulkhead.routing.facts import PersonalOwner
from bulkhead.routing.ids import PersonId


def personal_owner_of(store: TenantStore, person: PersonId) -> PersonalOwner:
    link = store.links.of(person)
    lender = store.links.account(link.keeper) if link.keeper != person else None
    suspended = lender is not None and bool(store.suspensions.over(lender.space, lender.user))
    return PersonalOwner(link.keeper, link.moved_at, suspended)
