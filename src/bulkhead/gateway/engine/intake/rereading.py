"""Finds the edits and deletions that were made while nobody was listening."""

from collections.abc import Collection
from datetime import datetime, timedelta

import structlog

from bulkhead.adapters.changes import MessageDeleted
from bulkhead.adapters.errors import LookupFailed
from bulkhead.adapters.read_back import ReadsBack
from bulkhead.gateway.base import limits
from bulkhead.gateway.base.tasks import KeyedSemaphore
from bulkhead.gateway.db.queries.transcript import Line
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.engine.intake.edits import follow_deletion, follow_edit
from bulkhead.gateway.engine.runtime import Runtime
from bulkhead.gateway.engine.turns.dispatcher import Dispatcher
from bulkhead.routing.envelopes import Address, Message
from bulkhead.routing.ids import MessageId, SpaceId

log = structlog.get_logger()

_AS_FAR_BACK = timedelta(days=30)
"""Well short of the 90 days after which Slack's free plan hides a message, as if it were gone."""


class Rereading:
    def __init__(
        self, runtime: Runtime, dispatcher: Dispatcher, semaphores: KeyedSemaphore
    ) -> None:
        self._runtime = runtime
        self._dispatcher = dispatcher
        self._semaphores = semaphores

    async def run(
        self, adapter: ReadsBack, conversations: Collection[Address], back_at: datetime
    ) -> None:
        """A space that is rate-limited keeps its history calls for turns."""
        limited: set[SpaceId | None] = set()
        for conversation in conversations:
            if conversation.space in limited:
                continue
            try:
                # Held, so that a live edit is not overwritten by what was read before it.
                async with self._semaphores.hold(conversation.channel):
                    await self._compare(adapter, conversation, back_at)
            except LookupFailed as failure:
                log.warning("not read again", conversation=str(conversation), reason=str(failure))
                if failure.retry_after is not None:
                    limited.add(conversation.space)

    async def _compare(self, adapter: ReadsBack, conversation: Address, back_at: datetime) -> None:
        stored = await self._runtime.db.read(lambda tx: _stored(tx, conversation, back_at))
        if not stored:
            return
        for message_id, message in (await adapter.read_again(conversation, set(stored))).items():
            if message is None:
                gone = MessageDeleted(conversation, message_id)
                await follow_deletion(self._runtime, self._dispatcher, gone)
            elif _differs(stored[message_id], message):
                await follow_edit(self._runtime, message)


def _stored(tx: Transaction, conversation: Address, back_at: datetime) -> dict[MessageId, Line]:
    accepted = tx.claims.accepted_between(
        conversation, back_at - _AS_FAR_BACK, back_at, limits.MESSAGES_READ_AGAIN
    )
    lines = {}
    for message_id in accepted:
        key = conversation.key_of(message_id)
        for holder in tx.message_locations.holders(key):
            if line := tx.compartment(holder).transcript.from_message(key):
                lines[message_id] = line
    return lines


def _differs(line: Line, message: Message) -> bool:
    """A mention is stored as a name, so it counts as a difference. Rewriting it does no harm."""
    return (
        line.text != message.text
        or len(line.details.get("attachments", ())) != len(message.attachments)
        or [each["text"] for each in line.details.get("quotes", ())]
        != [each.text for each in message.quotes]
    )
