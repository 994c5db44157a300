"""Stops all that a leaver has under way or open. What it knows is left as it is."""

from collections import Counter

from bulkhead.adapters.wording import counted
from bulkhead.gateway.db.handle import CompartmentKey
from bulkhead.gateway.db.queries.inbox import Halt, InboxItem
from bulkhead.gateway.db.queries.outbox import Progress, Purpose
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.engine.commands.call import UnscopedCall
from bulkhead.gateway.operations.erasure.dependents import Dependents
from bulkhead.gateway.operations.erasure.plan import Leaver, Plan, plan_for
from bulkhead.routing import edits
from bulkhead.routing.ids import TenantId

_PLACES_NAMED = 10


def wind_down(tx: Transaction, tenant: TenantId, leaver: Leaver) -> Plan:
    """Returns what it did. Doing it again changes nothing. After the commit, call `settle`."""
    moment, store = tx.tenants.begin_edit(tenant), tx.tenant(tenant)
    plan = plan_for(tx, tenant, leaver)
    for place in plan.places:
        store.bindings.save(edits.close(store.bindings.at(place), moment, in_chat=True))
    store.closed_dms.close(plan.dms)
    for ongoing, key, each in plan.ongoing:
        ongoing.end(tx.compartment(key), each)
    for item in plan.runs:
        stop_run(tx, item, Halt.QUIET)
    for compartment in plan.compartments:
        Dependents(store).cancel_due_work(compartment.id)
        secrets = tx.compartment(CompartmentKey(tenant, compartment.id)).secrets
        for secret in secrets.all():
            secrets.remove(secret.name)
    for key, server in plan.sign_ins:
        for kind in ("connected", "oauth"):
            tx.compartment(key).secrets.remove_under(f"{kind}/{server}/")
    return plan


async def settle(call: UnscopedCall, done: Plan) -> None:
    interrupt(call, done.runs)
    if call.chat:
        for compartment in done.compartments:
            call.runtime.connections.drop(CompartmentKey(call.tenant.id, compartment.id))
    await call.db.scrub()


def interrupt(call: UnscopedCall, halted: list[InboxItem]) -> None:
    """From the shell there is no task to cancel: each turn finds its halt at its next step."""
    if call.chat:
        for item in halted:
            call.dispatcher.interrupt(item.session, [item.turn])


def describe_plan(call: UnscopedCall, plan: Plan) -> list[str]:
    """What there is to do, as phrases such as "stop 2 runs". None names what anybody wrote."""
    names = [call.name(place) for place in plan.places[:_PLACES_NAMED]]
    if more := len(plan.places) - len(names):
        names.append(f"{more:,} more")
    ongoing = Counter((kind.verb, kind.noun) for kind, _, _ in plan.ongoing)
    steps = [
        (len(plan.places), "close", "binding", f" ({', '.join(names)})"),
        (len(plan.dms), "close", "DM", ""),
        (len(plan.runs), "stop", "run", ""),
        *((count, verb, noun, "") for (verb, noun), count in ongoing.items()),
        (plan.approvals, "void", "approval", ""),
        (plan.secrets, "delete", "secret", ""),
        (len(plan.sign_ins), "revoke", "sign-in", ""),
    ]
    return [f"{verb} {counted(count, noun)}{which}" for count, verb, noun, which in steps if count]


def stop_run(tx: Transaction, item: InboxItem, why: Halt) -> None:
    store = tx.compartment(item.compartment)
    store.sessions.lock(item.session)
    tx.inbox.halt(item.turn, why)
    store.approvals.withdraw(session=item.session, turn=item.turn)
    for piece in store.outbox.pieces(item.turn):
        # A draft stays, for delivery to take it off the platform.
        if piece.purpose is not Purpose.DRAFT and piece.progress is not Progress.SENT:
            store.outbox.drop(piece.key)
