"""Ends a turn with a notice in place of an answer."""

from datetime import timedelta

from bulkhead.adapters.markdown import code
from bulkhead.adapters.protocol import Adapter
from bulkhead.gateway.agent.tools import PASSING
from bulkhead.gateway.store.inbox import Item, Stage
from bulkhead.gateway.store.outbox import Piece, Purpose
from bulkhead.gateway.store.runs import Status
from bulkhead.gateway.store.transaction import CompartmentStore, Transaction

STOPPED = "Stopped."
EXPIRED = "I could not get to this in time, nor to any other old message here. Please ask again."
WITHHELD = "The set-up here changed while I was working, so I have not answered."
FAILED = "I could not get an answer just now. Please try again."
TIMED_OUT = "That was taking too long, so I gave up."
TOO_MANY_STEPS = "That needed more steps than I may take. Please ask for one part at a time."
SET_ASIDE = "I failed at this message several times, so I have set it aside."
INTERRUPTED = "I was interrupted in the middle of an action, and will not repeat it by myself."
NOT_SET_UP = "I have no working model here. Whoever runs me can check with `bulkhead doctor`."
UNDELIVERED = "I could not post my whole answer here."


def over_budget(needed: int, budget: int) -> str:
    return (
        f"Your message and my instructions need about {needed:,} tokens, and my budget is "
        f"{budget:,}. Please send a shorter message, or ask an admin to shorten my persona."
    )


def withheld_notice(tx: Transaction, item: Item) -> str:
    """One notice covers the messages that were waiting together."""
    first = tx.notices.take_turn(f"withheld/{item.session}", timedelta(seconds=10))
    return WITHHELD if first else ""


def expired_notice(tx: Transaction, item: Item) -> str:
    """After an outage the old messages come in one by one, and one notice covers them."""
    first = tx.notices.take_turn(f"expired/{item.session}", timedelta(minutes=1))
    return EXPIRED if first else ""


def unknown_effects(store: CompartmentStore, trace: str) -> str:
    names = ", ".join(map(code, store.ledger.unknown(trace)))
    return f"I do not know whether this took effect, so please check: {names}." if names else ""


def end_unanswered(
    tx: Transaction, adapter: Adapter, item: Item, status: Status, notice: str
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
    store.transcript.discard_tool_calls(item.session, item.turn, PASSING)
    for text in adapter.render(" ".join(filter(None, parts))):
        store.outbox.add(item, Piece(purpose=Purpose.NOTICE, text=text))
    tx.inbox.advance(item.turn, Stage.DELIVERING)
