"""Reads from the platform what admitted people have written in a place, in its epoch."""

from datetime import UTC, datetime
from typing import Literal

from bulkhead.adapters.errors import PartlyRead, PlatformError
from bulkhead.adapters.protocol import ReadsHistory
from bulkhead.gateway.base import limits
from bulkhead.gateway.contracts.tools import BadCall, History, PastMessage
from bulkhead.gateway.db.handle import CompartmentKey
from bulkhead.gateway.db.queries.transcript import text_with_quotes
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.engine.turns.content import read_content
from bulkhead.gateway.engine.turns.guard import Guard
from bulkhead.routing.envelopes import Address, Message, Poster
from bulkhead.routing.scope import Scope

_EARLIEST = datetime(2015, 1, 2, tzinfo=UTC)
"""Discord's ids cannot name an earlier time."""


async def read_history(
    guard: Guard, address: Address, scope: Scope, *not_before: datetime | None
) -> History:
    adapter = guard.runtime.adapter(address)
    if not isinstance(adapter, ReadsHistory):
        raise BadCall("This platform has no history to read.")
    since = max(filter(None, [_EARLIEST, scope.history_from, *not_before]))
    withheld: Literal["earlier", "later"] | None = None
    try:
        try:
            latest = await adapter.read_latest(address, since, limits.CHANNEL_MESSAGES_READ)
        except PartlyRead as partly:
            latest, withheld = partly.messages, "later" if address.thread else "earlier"
        messages = await _admitted(guard, address, scope, [m for m in latest if m.sent_at > since])
    except PlatformError:
        raise BadCall("The platform did not give the history. It may work later.") from None
    return History(messages, len(latest) == limits.CHANNEL_MESSAGES_READ, withheld)


async def _admitted(
    guard: Guard, address: Address, scope: Scope, messages: list[Message]
) -> list[PastMessage]:
    lookups = guard.runtime.lookups(address)
    here = await lookups.location(address, guard.item.user)
    barred = await guard.runtime.db.read(lambda tx: _barred(tx, scope, messages))
    admitted = []
    for message in messages:
        # A thread may have a binding of its own, even for what is also sent to its channel.
        is_elsewhere = message.address.thread not in (None, address.thread)
        if is_elsewhere or message.key in barred or message.poster is Poster.BULKHEAD:
            continue
        speaker = await lookups.speaker(here, message.author)
        if speaker and scope.admit.allows(speaker):
            content = await read_content(lookups, here, message, speaker)
            text = text_with_quotes(content.message.text, {"quotes": content.quotes})
            admitted.append(PastMessage(speaker.name, message.sent_at, text))
    return admitted


def _barred(tx: Transaction, scope: Scope, messages: list[Message]) -> set[str]:
    """No epoch divides a Discord DM, whose person may have written there to another tenant."""
    keys = [message.key for message in messages]
    foreign = tx.message_locations.kept_only_by_others(keys, CompartmentKey.of(scope))
    return foreign | tx.claims.turned_away(keys) | tx.tombstones.covered(scope, messages)
