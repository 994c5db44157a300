"""Ends a turn with a notice in place of an answer."""

from collections.abc import Iterable
from datetime import timedelta

from bulkhead.adapters.markdown import code
from bulkhead.adapters.protocol import Adapter
from bulkhead.gateway.contracts.tools import Content, ToolDeclaration
from bulkhead.gateway.db.queries.inbox import InboxItem, Stage
from bulkhead.gateway.db.queries.outbox import OutboxPiece, Progress, Purpose
from bulkhead.gateway.db.queries.runs import Status
from bulkhead.gateway.db.stores import CompartmentStore
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.engine.runtime import Runtime

STOPPED = "Stopped."
EXPIRED = "I could not get to this in time, nor to any other old message here. Please ask again."
WITHHELD = "The set-up here changed while I was working, so I have not answered."
FAILED = "I could not get an answer just now. Please try again."
FILTERED = "The model’s provider stopped that answer with its content filter."
TIMED_OUT = "That was taking too long, so I gave up."
TOO_MANY_STEPS = "That needed more steps than I may take. Please ask for one part at a time."
SET_ASIDE = "I failed at this message several times, so I have set it aside."
INTERRUPTED = "I was interrupted in the middle of an action, and will not repeat it by myself."
NOT_SET_UP = "I have no working model here. Whoever runs me can check with `bulkhead doctor`."
CANNOT = "I cannot answer that just now. Please ask a member of staff."
"""For outsiders, in place of a reason that is the operator's affair."""
TOO_LONG = "That is too long for me. Please send a shorter message."
UNDELIVERED = "I could not post my whole answer here."

_CAP_OWNERS = {
    "person": "Your",
    "compartment": "This compartment’s",
    "tenant": "The organisation’s",
}


def over_cap(kind: str) -> str:
    return (
        f"{_CAP_OWNERS[kind]} budget for this month has too little left for an answer. "
        "`usage` shows it, and whoever runs me can raise it."
    )


def over_budget(needed: int, budget: int) -> str:
    return (
        f"Your message and my instructions need about {needed:,} tokens, and my budget is "
        f"{budget:,}. Please send a shorter message, or ask an admin to shorten my persona."
    )


def withheld_notice(tx: Transaction, item: InboxItem) -> str:
    """One notice covers the messages that were waiting together."""
    first = tx.notices.take_turn(f"withheld/{item.session}", timedelta(seconds=10))
    return WITHHELD if first else ""


def expired_notice(tx: Transaction, item: InboxItem) -> str:
    """After an outage the old messages come in one by one, and one notice covers them."""
    first = tx.notices.take_turn(f"expired/{item.session}", timedelta(minutes=1))
    return EXPIRED if first else ""


def unknown_effects(store: CompartmentStore, trace: str) -> str:
    names = ", ".join(map(code, store.ledger.unknown(trace)))
    return f"I do not know whether this took effect, so please check: {names}." if names else ""


def add_notice(store: CompartmentStore, adapter: Adapter, item: InboxItem, notice: str) -> None:
    for text in adapter.render(notice):
        store.outbox.add(item, OutboxPiece(purpose=Purpose.NOTICE, text=text))


def clear_away(store: CompartmentStore, item: InboxItem, tools: Iterable[ToolDeclaration]) -> None:
    """What a turn needed only while it ran."""
    copying = [tool.name for tool in tools if tool.content is not Content.NONE]
    store.transcript.discard_workings(item.session, item.turn, copying)
    store.runs.stop_children(item)
    store.approvals.blank(item.session, item.turn)
    store.long_results.discard(item.trace)


def end_unanswered(
    tx: Transaction, runtime: Runtime, item: InboxItem, status: Status, notice: str
) -> None:
    """An empty notice says nothing, unless the turn had effects that the person must know of."""
    store = tx.compartment(item.compartment)
    done = ", ".join(map(code, store.ledger.done(item.trace)))
    parts = [
        notice,
        f"This did happen: {done}." if done else "",
        unknown_effects(store, item.trace),
    ]
    if status is Status.FAILED:
        parts.append(f"(trace `{item.trace}`)")
    store.runs.end(item.trace, status)
    clear_away(store, item, runtime.tools.values())
    store.approvals.withdraw(session=item.session, turn=item.turn)
    for piece in store.outbox.pieces(item.turn):
        if piece.purpose is Purpose.OFFER and piece.progress is Progress.PENDING:
            store.outbox.drop(piece.key)
    add_notice(store, runtime.adapter(item.address), item, " ".join(filter(None, parts)))
    tx.inbox.advance(item.turn, Stage.DELIVERING)
