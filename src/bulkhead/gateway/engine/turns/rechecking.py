"""Resolves a turn again."""

from bulkhead.gateway.db.queries.inbox import InboxItem
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.services.resolution.decide import recheck
from bulkhead.gateway.services.resolution.lookups import Presence
from bulkhead.routing.bindings import Profile
from bulkhead.routing.scope import Scope


def recheck_turn(
    tx: Transaction, presence: Presence, item: InboxItem, pinned: Profile | None = None
) -> Scope | None:
    """A mute does not stop the turn that called for staff, nor an answer that they send."""
    if scope := recheck(tx, presence, item.compartment, item.epoch, pinned):
        return scope
    if tx.compartment(item.compartment).outbox.involves_staff(item.turn):
        return recheck(tx, presence, item.compartment, item.epoch, pinned, despite_mute=True)
    return None
