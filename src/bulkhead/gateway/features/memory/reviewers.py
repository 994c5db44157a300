"""Who decides a suggestion: somebody in a place of its compartment, or its admin in the console."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from bulkhead.gateway.base.refusal import Refusal
from bulkhead.gateway.contracts.commands import Call, Stores
from bulkhead.gateway.db.handle import CompartmentKey
from bulkhead.gateway.db.queries.audit import OPERATOR
from bulkhead.gateway.db.stores import CompartmentStore, TenantStore
from bulkhead.gateway.features.memory import suggesting
from bulkhead.gateway.features.memory.words import everyone_in, readers_of
from bulkhead.gateway.services.routes.inbound import outsiders_read
from bulkhead.routing.bindings import Compartment
from bulkhead.routing.ids import PersonId, UserId
from bulkhead.routing.places import Place
from bulkhead.routing.roles import Tenant
from bulkhead.routing.scope import Scope

T = TypeVar("T")

GONE = "That suggestion is not waiting here. Somebody may have decided it already."


@dataclass(frozen=True, slots=True, kw_only=True)
class Reviewer:
    compartment: CompartmentKey
    person: PersonId
    name: str
    inside: tuple[Place, ...]
    """The private places whose suggestions they may see. The console is in none."""
    readers: Callable[[Place | None], str]
    """Who would read a memory that is kept with that privacy."""


async def as_reviewer(call: Call, work: Callable[[CompartmentStore, Reviewer], T]) -> T:
    def in_chat(stores: Stores, scope: Scope) -> T:
        return work(stores.compartment, _in_chat(stores, call, scope))

    def in_console(stores: Stores, team: Compartment) -> T:
        return work(stores.compartment, _in_console(stores.tenant, call, team))

    if call.console:
        return await call.in_team(call.values.get("compartment", ""), in_console, missing=GONE)
    return await call.in_scope(in_chat)


def check_may_decide(store: CompartmentStore, scope: Scope) -> None:
    if not suggesting.may_decide(store, scope):
        raise Refusal("Only staff can see and decide suggestions here.")


def all_readers(store: TenantStore, tenant: Tenant, compartment: Compartment) -> str:
    return everyone_in(compartment, outsiders=outsiders_read(store, tenant, compartment))


def _in_chat(stores: Stores, call: Call, scope: Scope) -> Reviewer:
    check_may_decide(stores.compartment, scope)
    return Reviewer(
        compartment=CompartmentKey.of(scope),
        person=scope.person,
        name=call.here.speaker.name,
        inside=scope.inside,
        readers=partial(readers_of, stores.tenant, scope),
    )


def _in_console(store: TenantStore, call: Call, team: Compartment) -> Reviewer:
    console = call.console
    assert console
    # A memory names the person who saved it, so the operator is given one.
    user = console.speaker.id if console.speaker else UserId(OPERATOR)
    return Reviewer(
        compartment=CompartmentKey(call.tenant.id, team.id),
        person=store.people.find_or_create(console.space or team.made_in, user),
        name=console.speaker.name if console.speaker else "the operator",
        inside=(),
        readers=lambda _private_to: all_readers(store, call.tenant, team),
    )
