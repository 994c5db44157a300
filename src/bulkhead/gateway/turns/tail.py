"""Reads what was said in a thread before the bot was mentioned there."""

from datetime import datetime

import structlog

from bulkhead.adapters.errors import PlatformError
from bulkhead.adapters.protocol import ReadsHistory
from bulkhead.gateway.base import limits
from bulkhead.gateway.resolution.lookups import Presence
from bulkhead.gateway.store.inbox import Item
from bulkhead.gateway.store.sessions import Session
from bulkhead.gateway.store.transaction import Transaction
from bulkhead.gateway.turns.content import Content, keep_heard, read_content
from bulkhead.gateway.turns.guard import Guard
from bulkhead.routing.envelopes import Message, Poster
from bulkhead.routing.scope import Scope

log = structlog.get_logger()


async def read_tail(guard: Guard, scope: Scope, session: Session, presence: Presence) -> None:
    """The turn goes on without it if the platform will not say."""
    try:
        heard = await _fetch(guard, scope, session, presence)
    except PlatformError as error:
        log.warning("thread could not be read", reason=str(error))
        return
    if heard:
        await guard.routed(lambda tx, current: _store(tx, guard.item, current, heard))


async def _fetch(guard: Guard, scope: Scope, session: Session, presence: Presence) -> list[Content]:
    runtime, item = guard.runtime, guard.item
    adapter, lookups = runtime.adapter(item.address), runtime.lookups(item.address)
    if not isinstance(adapter, ReadsHistory):
        return []
    messages = await adapter.read_before(item.address, item.message, limits.TAIL_MESSAGES)
    boundaries = [scope.history_from, session.reset_at]
    heard = []
    for message in await runtime.db.read(lambda tx: _unread(tx, item, messages, boundaries)):
        speaker = None
        if message.poster is Poster.PERSON:
            speaker = await lookups.speaker(presence.location, message.author)
            if not (speaker and scope.admit.allows(speaker)):
                continue
        heard.append(await read_content(lookups, presence.location, message, speaker))
    return heard


def _unread(
    tx: Transaction, item: Item, messages: list[Message], boundaries: list[datetime | None]
) -> list[Message]:
    last_turn = tx.claims.last_accepted_at(item.address, before=item.message)
    since = max(filter(None, [*boundaries, last_turn]), default=None)
    refused = tx.claims.turned_away([message.key for message in messages])
    readable = [m for m in messages if m.key not in refused and not m.is_blank]
    return [m for m in readable if since is None or m.sent_at > since]


def _store(tx: Transaction, item: Item, scope: Scope, heard: list[Content]) -> None:
    erased = tx.tombstones.covered(scope, [content.message for content in heard])
    for content in heard:
        message = content.message
        if message.key in erased:
            continue
        is_held = item.compartment in tx.copies.holders(message.key)
        if message.poster is not Poster.BULKHEAD and not is_held:
            keep_heard(tx, scope, content, item.session, item.turn)
        elif message.opens_thread:
            _refer_to_opening(tx, item, message)


def _refer_to_opening(tx: Transaction, item: Item, opening: Message) -> None:
    """It is in the transcript already, but perhaps as part of the channel's conversation."""
    transcript = tx.compartment(item.compartment).transcript
    kept, line = transcript.from_message(opening.key), transcript.said_in(item.session, item.turn)
    if line and not (kept and kept.session == item.session):
        transcript.set_details(line.id, line.details | {"thread_under": opening.key})
