"""How a member's command gets its scope: from the resolver, as a message does."""

from collections.abc import Callable
from typing import TypeVar

from bulkhead.gateway.base.refusal import Refusal
from bulkhead.gateway.contracts.commands import Call
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.services.resolution.decide import decide
from bulkhead.gateway.services.resolution.lookups import Presence
from bulkhead.gateway.services.resolution.words import REFUSALS
from bulkhead.gateway.services.routes.describe import route_along
from bulkhead.routing.bindings import Compartment, Target
from bulkhead.routing.decisions import Decision, Routed
from bulkhead.routing.envelopes import Location
from bulkhead.routing.places import Place, Space
from bulkhead.routing.roles import Role
from bulkhead.routing.routes import Route
from bulkhead.routing.scope import Scope

T = TypeVar("T")


def is_above_threads(here: Location) -> bool:
    """Whether this is a channel whose conversations are all in its threads."""
    return here.answers_in_threads and here.thread is None


def decide_for(tx: Transaction, call: Call, presence: Presence) -> Decision:
    if is_above_threads(presence.location):
        route = route_along(tx.tenant(call.tenant.id), presence.location.chain)
        if isinstance(route, Route) and route.supplier.target is Target.PER_THREAD:
            raise Refusal(
                "Each thread here has a compartment of its own. In the thread, mention me and "
                "write the command with `!` before it, as in `!whoami`."
            )
    decision = decide(tx, presence)
    if isinstance(decision, Routed):
        tx.visits.note(call.here.space, call.here.speaker.id)
    return decision


async def in_scope(
    call: Call, work: Callable[[Transaction, Scope], T], presence: Presence | None = None
) -> T:
    """Resolve and do `work` in one transaction. If it raises `Refusal`, nothing is changed."""

    def resolved(tx: Transaction) -> T:
        decision = decide_for(tx, call, presence or call.here.presence)
        if not isinstance(decision, Routed):
            raise Refusal(REFUSALS[decision.reason])
        return work(tx, decision.scope)

    return await call.db.write(resolved)


async def conversation_meant(call: Call) -> Presence:
    """This conversation or, in a channel above its threads, the caller's latest one there."""
    chat = call.here
    if not is_above_threads(chat.location):
        return chat.presence
    channel = Place.of_channel(chat.space, chat.location.channel)
    latest = await call.db.read(lambda tx: tx.inbox.latest_by(chat.speaker.id, channel))
    if latest is None:
        return chat.presence
    return Presence(await chat.lookups.location(latest.address, chat.speaker.id), chat.speaker)


def looks_after(call: Call, scope: Scope) -> bool:
    return is_admin_of(scope.compartment, call.role, call.here.space)


def is_admin_of(compartment: Compartment, role: Role, space: Space) -> bool:
    """For somebody whom it serves in `space`. A personal one serves its owner alone."""
    if compartment.owner or role is Role.TENANT_ADMIN:
        return True
    return role is Role.SPACE_ADMIN and compartment.made_in == space


def check_looks_after(call: Call, scope: Scope, what: str) -> None:
    if not looks_after(call, scope):
        raise Refusal(
            f"Only an admin of this compartment can {what} here. For your own, do it in your DM."
        )
