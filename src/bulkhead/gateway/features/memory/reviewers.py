"""Who decides a suggestion: somebody in a place of its compartment, or its admin in the console."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from bulkhead.gateway.base.refusal import Refusal
from bulkhead.gateway.contracts.commands import Call, Console
from bulkhead.gateway.contracts.scopes import in_scope
from bulkhead.gateway.db.handle import CompartmentKey
from bulkhead.gateway.db.queries.audit import OPERATOR
from bulkhead.gateway.db.stores import CompartmentStore, TenantStore
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.features.memory import suggesting
from bulkhead.gateway.features.memory.words import everyone_in, readers_of
from bulkhead.gateway.services.resolution.names import fold_name
from bulkhead.gateway.services.resolution.words import REFUSALS
from bulkhead.gateway.services.routes.inbound import outsiders_read
from bulkhead.routing.bindings import Compartment
from bulkhead.routing.ids import PersonId, UserId
from bulkhead.routing.places import Place
from bulkhead.routing.roles import Tenant
from bulkhead.routing.scope import Scope
from bulkhead.routing.suspensions import Subject, Unit, objection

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
    def run(tx: Transaction, reviewer: Reviewer) -> T:
        return work(tx.compartment(reviewer.compartment), reviewer)

    if console := call.console:
        return await call.db.write(lambda tx: run(tx, _in_console(tx, call, console)))
    return await in_scope(call, lambda tx, scope: run(tx, _in_chat(tx, call, scope)))


def check_may_decide(store: CompartmentStore, scope: Scope) -> None:
    if not suggesting.may_decide(store, scope):
        raise Refusal("Only staff can see and decide suggestions here.")


def all_readers(store: TenantStore, tenant: Tenant, compartment: Compartment) -> str:
    return everyone_in(compartment, outsiders=outsiders_read(store, tenant, compartment))


def _in_chat(tx: Transaction, call: Call, scope: Scope) -> Reviewer:
    check_may_decide(tx.scoped(scope), scope)
    return Reviewer(
        compartment=CompartmentKey.of(scope),
        person=scope.person,
        name=call.here.speaker.name,
        inside=scope.inside,
        readers=partial(readers_of, tx, scope),
    )


def _in_console(tx: Transaction, call: Call, console: Console) -> Reviewer:
    call.begin_edit(tx)
    store = tx.tenant(call.tenant.id)
    team = store.compartments.team_named(fold_name(call.values.get("compartment", "")))
    if team is None or call.confined_to not in (None, team.made_in):
        raise Refusal(GONE)
    held = store.suspensions.of(Subject(Unit.COMPARTMENT, team.id))
    if reason := objection(held, Unit.COMPARTMENT):
        raise Refusal(REFUSALS[reason])
    # A memory names the person who saved it, so the operator is given one.
    user = console.speaker.id if console.speaker else UserId(OPERATOR)
    return Reviewer(
        compartment=CompartmentKey(call.tenant.id, team.id),
        person=store.people.find_or_create(console.space or team.made_in, user),
        name=console.speaker.name if console.speaker else "the operator",
        inside=(),
        readers=lambda _private_to: all_readers(store, call.tenant, team),
    )
