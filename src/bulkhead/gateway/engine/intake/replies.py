"""Keeps the message that somebody replied to, under its own author and key.

So it follows its own edit, deletion or erasure, and the reply holds only the key.
"""

from bulkhead.gateway.db.handle import CompartmentKey
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.engine.turns.content import Content, keep_heard
from bulkhead.routing.envelopes import Message, Poster
from bulkhead.routing.scope import Scope


def keep_replied_to(
    tx: Transaction, scope: Scope, reply: Content, session: str, turn: int
) -> str | None:
    """Returns its key, or an empty one if it may not be read. `None` if this is no reply."""
    earlier = reply.replied_to
    if earlier is None:
        return None
    message, transcript = earlier.message, tx.scoped(scope).transcript
    if message.address != reply.message.address or not _may_read(tx, scope, message):
        return ""
    # Our own answers are in the transcript already, and only there are they known to be ours.
    if message.poster is Poster.BULKHEAD or message.is_blank:
        return message.key
    line = transcript.from_message(message.key) or keep_heard(tx, scope, earlier, session, turn)
    listed = line.details.get("attachments", ())
    if listed and not any("file" in each or "problem" in each for each in listed):
        transcript.set_details(line.id, line.details | {"attachments": earlier.attachments})
    return message.key


def _may_read(tx: Transaction, scope: Scope, message: Message) -> bool:
    """No epoch divides a Discord DM, whose person may have written there to another tenant."""
    if scope.history_from and message.sent_at <= scope.history_from:
        return False
    return not (
        tx.claims.turned_away([message.key])
        or tx.message_locations.kept_only_by_others([message.key], CompartmentKey.of(scope))
        or tx.tombstones.covered(scope, [message])
    )
