"""A compartment, a person, a space or a tenant, in the one shape that their verbs share."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from bulkhead.gateway.db.queries.audit import OPERATOR
from bulkhead.gateway.db.queries.links import Account
from bulkhead.gateway.db.stores import TenantStore
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.engine.commands.call import UnscopedCall
from bulkhead.gateway.operations.erasure.plan import Leaver, Person
from bulkhead.routing.bindings import Compartment
from bulkhead.routing.places import Space
from bulkhead.routing.roles import Tenant
from bulkhead.routing.suspensions import Cause, Subject, Suspension, Unit

_STATES = {
    Cause.ADMIN: "suspended by {by}",
    Cause.OFFBOARDING: "partly offboarded by {by} (run `offboard` again to finish)",
    Cause.OFFBOARDED: "offboarded by {by}",
    Cause.DEPARTED: "suspended because the account was deactivated or left its space",
    Cause.UNINSTALLED: "suspended because the bot is not installed there",
    Cause.TOKEN_REVOKED: "suspended because the platform refuses the bot's token",
}


@dataclass(frozen=True, slots=True)
class Party:
    noun: str
    """Also the first word of its commands."""
    name: str
    """What to type for it."""
    leaver: Leaver
    subjects: tuple[Subject, ...]
    """For a person, each linked account."""

    def __str__(self) -> str:
        return f"{self.noun} `{self.name}`"

    @property
    def title(self) -> str:
        return f"{self.noun.capitalize()} `{self.name}`"


Finder = Callable[[Transaction, UnscopedCall], Party]
"""Finds the one that a call names, and refuses if the caller may not change it."""


def of_compartment(compartment: Compartment) -> Party:
    subject = Subject(Unit.COMPARTMENT, compartment.id)
    return Party("compartment", compartment.name, compartment, (subject,))


def of_person(store: TenantStore, account: Account) -> Party:
    subjects = [Subject(Unit.ACCOUNT, str(each)) for each in store.links.accounts(account.person)]
    name = store.names.of_people().get(account.person, str(account))
    return Party("person", name, Person(account.person), tuple(subjects))


def of_space(space: Space) -> Party:
    return Party("space", str(space), space, (Subject(Unit.SPACE, str(space)),))


def of_tenant(tenant: Tenant) -> Party:
    return Party("tenant", tenant.name, tenant, (Subject(Unit.TENANT, tenant.id),))


def by_subject(held: Iterable[Suspension]) -> dict[str, list[Suspension]]:
    grouped: dict[str, list[Suspension]] = {}
    for each in held:
        grouped.setdefault(each.subject.id, []).append(each)
    return grouped


def describe_state(held: Iterable[Suspension], viewer: Space | None = None) -> str:
    """A `viewer` is confined to that space, and is not told the accounts of another."""
    states = {
        each.cause: f"{_STATES[each.cause].format(by=_who(each.by, viewer))}, "
        f"since {each.since:%Y-%m-%d %H:%M} UTC"
        for each in held
    }
    return "; ".join(states.values()) or "active"


def _who(by: str, viewer: Space | None) -> str:
    if by == OPERATOR:
        return "the operator"
    return f"`{by}`" if viewer is None or by.startswith(f"{viewer}/") else "a tenant admin"
