"""When somebody is told that they will not be answered, and when they have heard it already."""

from dataclasses import replace
from datetime import timedelta

from bulkhead.gateway.db.queries.claims import KEPT_FOR
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.routing.decisions import Reason
from bulkhead.routing.envelopes import Envelope
from bulkhead.routing.places import Place

_APART = timedelta(hours=1)


def is_refusal_due(tx: Transaction, envelope: Envelope, reason: Reason) -> bool:
    """Ask before this refusal is recorded. A yes counts as telling them."""
    message = envelope.message
    if reason is Reason.TOO_LONG:
        return True  # It is about this message, and the next may be served.
    if reason is Reason.BUSY:
        subject = f"busy/{replace(message.address, thread=None)}/{message.author}"
        return tx.notices.take_turn(subject, _APART)
    subject = f"refused/{message.address}/{message.author}/{reason}"
    is_due = tx.notices.take_turn(subject, _APART) or _has_changed(tx, envelope, reason)
    if is_due and envelope.location and envelope.location.thread:
        is_thread_due(tx, envelope, reason)  # The whole thread reads this one.
    return is_due


def is_thread_due(tx: Transaction, envelope: Envelope, reason: Reason) -> bool:
    """A thread is told once, until the bot has answered there again."""
    thread = envelope.answer_address
    answered_at = tx.claims.last_accepted_at(thread, before=envelope.message.id)
    if answered_at is None:
        return False
    return tx.notices.take_turn(f"stopped/{thread}/{answered_at.timestamp()}/{reason}", KEPT_FOR)


def _has_changed(tx: Transaction, envelope: Envelope, reason: Reason) -> bool:
    """Whether their last message in this channel was served, or refused for another reason."""
    here = envelope.location
    if not (here and here.space and (tenant := tx.tenants.of_space(here.space))):
        return False
    channel = Place.of_channel(here.space, here.channel)
    last = tx.tenant(tenant.id).decisions.latest(channel, user=envelope.message.author)
    return last is not None and last.reason is not reason
