"""`tools pending`, and what the Approve and Deny buttons do."""

from bulkhead.adapters.commands import Button, CommandSpec, Option, Reply, Via
from bulkhead.gateway.base.refusal import Refusal
from bulkhead.gateway.contracts.commands import Command
from bulkhead.gateway.contracts.options import read_id
from bulkhead.gateway.db.handle import CompartmentKey
from bulkhead.gateway.db.queries.approvals import Approval, Verdict
from bulkhead.gateway.db.queries.inbox import InboxItem
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.engine.commands.call import UnscopedCall, in_scope, is_above_threads
from bulkhead.gateway.services.permissions.requests import may_decide, request
from bulkhead.routing.scope import Scope

_GONE = "That request is not waiting here. It may have been decided or withdrawn, or have expired."


async def pending(call: UnscopedCall) -> Reply:
    def read(tx: Transaction, scope: Scope) -> Reply:
        waiting = [
            approval
            for approval in _waiting_here(tx, call, scope)
            if may_decide(scope, call.author, call.role, approval)
        ]
        if not waiting:
            return Reply("No request is waiting for you here.")
        wanted = read_id(call) if "id" in call.values else ""
        position = next((n for n, each in enumerate(waiting) if each.id == wanted), 0)
        text, buttons = request(waiting[position])
        if len(waiting) == 1:
            return Reply(text, buttons)
        skip = Button("Skip", f"tools pending {waiting[(position + 1) % len(waiting)].id}")
        return Reply(f"{text} This is request {position + 1} of {len(waiting)}.", (*buttons, skip))

    return await in_scope(call, read)


async def approve(call: UnscopedCall) -> Reply:
    if call.here.via is not Via.BUTTON:
        return await pending(call)  # Nobody approves a call that they have not been shown.
    return await _decide(call, Verdict.APPROVED)


async def deny(call: UnscopedCall) -> Reply:
    return await _decide(call, Verdict.DENIED)


def _waiting_here(tx: Transaction, call: UnscopedCall, scope: Scope) -> list[Approval]:
    """In this conversation or, from a channel above its threads, in those."""
    store, above = tx.scoped(scope), is_above_threads(call.here.location)
    waiting = []
    for approval in store.approvals.pending():
        session = store.sessions.get(approval.session_id)
        place = session.conversation.without_thread if above else session.conversation
        if place == scope.conversation and session.epoch >= scope.epoch:
            waiting.append(approval)
    return waiting


async def _decide(call: UnscopedCall, verdict: Verdict) -> Reply:
    def find(tx: Transaction, scope: Scope) -> tuple[Approval, InboxItem] | None:
        found = [each for each in _waiting_here(tx, call, scope) if each.id == read_id(call)]
        return (found[0], tx.inbox.get(found[0].turn)) if found else None

    found = await in_scope(call, find)
    if found is None:
        return Reply(_GONE)
    approval, item = found

    def decide(tx: Transaction, scope: Scope) -> None:
        if (CompartmentKey.of(scope), scope.epoch) != (item.compartment, item.epoch):
            raise Refusal(_GONE)
        if not may_decide(scope, call.author, call.role, approval):
            raise Refusal("This request is not yours to decide.")
        store = tx.scoped(scope)
        store.sessions.lock(item.session)
        is_halted = tx.inbox.get(item.turn).halt is not None
        if is_halted or not store.approvals.decide(approval.id, verdict, call.author):
            raise Refusal(_GONE)
        tx.inbox.unpark(item.turn)

    # Its thread may have a binding of its own, so the right to decide is judged there.
    there = await call.lookups.presence(item.address, call.here.speaker.id)
    await in_scope(call, decide, there)
    call.dispatcher.wake(item.session)
    return Reply(f"You {verdict} `{approval.tool}`.", spends_buttons=True)


_ANY = Option("id", "A request to start from")
_ID = Option("id", "The request", required=True)

COMMANDS = (
    Command(CommandSpec("tools pending", "Show what waits for your approval", (_ANY,)), pending),
    Command(CommandSpec("tools approve", "Approve a call", (_ID,), listed=False), approve),
    Command(CommandSpec("tools deny", "Deny a call", (_ID,), listed=False), deny),
)
