"""Reads what was said in a thread before the bot was mentioned there."""

from datetime import datetime
from enum import StrEnum
from functools import partial

import structlog

from bulkhead.adapters.errors import LookupFailed, PartlyRead, PlatformError
from bulkhead.adapters.protocol import ReadsHistory
from bulkhead.gateway.base import limits
from bulkhead.gateway.db.queries.inbox import InboxItem
from bulkhead.gateway.db.queries.sessions import Session
from bulkhead.gateway.db.stores import CompartmentStore
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.engine.turns.content import Content, keep_heard, read_content
from bulkhead.gateway.engine.turns.guard import Guard
from bulkhead.gateway.services.resolution.groups import require_roles
from bulkhead.gateway.services.resolution.lookups import Presence
from bulkhead.gateway.services.resolution.patience import patiently
from bulkhead.routing.envelopes import Message, Poster
from bulkhead.routing.scope import Scope

log = structlog.get_logger()

_PATIENCE_SECONDS = 5


class Missing(StrEnum):
    """What could not be read of the thread, in the words that the model is given."""

    ALL = (
        "[The platform did not give this thread's earlier messages, so you may not have seen "
        "them. Do not guess what they say.]"
    )
    SOME = (
        "[The platform gave only the oldest of this thread's earlier messages. Those just before "
        "this one are missing. Do not guess what they say.]"
    )


_NOTICES: dict[str, str] = {
    Missing.ALL: "I could not read this thread's earlier messages just now, so I may lack some.",
    Missing.SOME: "I could read only the start of this thread, and not its latest messages.",
}
_ADVICE = "If they matter, paste them here."


async def read_tail(guard: Guard, scope: Scope, session: Session, presence: Presence) -> None:
    """The turn goes on with what the platform gives, and its message says what is missing."""
    item = guard.item
    messages, missing = await _fetch(guard, scope, session)
    heard = []
    for message in messages:
        try:
            heard += await _if_admitted(guard, scope, presence, message)
        except LookupFailed as error:
            log.warning("thread could not be read", reason=str(error))
            missing = missing or (Missing.SOME if heard else Missing.ALL)
            break

    def store(tx: Transaction, current: Scope) -> None:
        _store(tx, item, current, heard)
        transcript = tx.compartment(item.compartment).transcript
        if missing and (line := transcript.said_in(item.session, item.turn)):
            transcript.set_details(line.id, line.details | {"missing": missing.value})

    if heard or missing:
        await guard.write_in_scope(store)


def notice_of_missing(store: CompartmentStore, item: InboxItem) -> str:
    """For the person, after the answer. Empty if the thread was read whole."""
    line = store.transcript.said_in(item.session, item.turn) if item.reads_tail else None
    notice = _NOTICES.get(line.details.get("missing", "")) if line else None
    return f"{notice} {_ADVICE}" if notice else ""


async def _fetch(
    guard: Guard, scope: Scope, session: Session
) -> tuple[list[Message], Missing | None]:
    runtime, item = guard.runtime, guard.item
    adapter = runtime.adapter(item.address)
    if not isinstance(adapter, ReadsHistory):
        return [], None
    last_turn = await runtime.db.read(
        lambda tx: tx.claims.last_accepted_at(item.address, before=item.message)
    )
    missing = None
    try:
        messages = await patiently(partial(_read, adapter, item, last_turn), _PATIENCE_SECONDS)
    except PlatformError as error:
        log.warning("thread could not be read", reason=str(error))
        if not isinstance(error, PartlyRead):
            return [], Missing.ALL
        messages, missing = _latest_before(item, error.messages), Missing.SOME
    since = max(filter(None, [scope.history_from, session.reset_at, last_turn]), default=None)
    keys = [m.key for m in messages if not m.is_blank and (since is None or m.sent_at > since)]
    refused = await runtime.db.read(lambda tx: tx.claims.turned_away(keys)) if keys else set()
    return [m for m in messages if m.key in keys and m.key not in refused], missing


async def _read(
    adapter: ReadsHistory, item: InboxItem, last_turn: datetime | None
) -> list[Message]:
    """From the last turn if there was one, since Slack may give a single short page."""
    if last_turn:
        most = limits.CHANNEL_MESSAGES_READ
        since = await adapter.read_after(item.address, adapter.position_at(last_turn), most)
        if len(since) < most:
            return _latest_before(item, since)
    return await adapter.read_before(item.address, item.message, limits.TAIL_MESSAGES)


def _latest_before(item: InboxItem, messages: list[Message]) -> list[Message]:
    """The opening post is kept too. A platform's ids grow with time."""
    earlier = [m for m in messages if (len(m.id), m.id) < (len(item.message), item.message)]
    replies = [m for m in earlier if not m.opens_thread]
    return [*(m for m in earlier if m.opens_thread), *replies[-limits.TAIL_MESSAGES :]]


async def _if_admitted(
    guard: Guard, scope: Scope, presence: Presence, message: Message
) -> list[Content]:
    lookups, speaker = guard.runtime.lookups(guard.item.address), None
    if message.poster is Poster.PERSON:
        speaker = await lookups.speaker(presence.location, message.author)
        if speaker:
            require_roles(scope.admit, speaker)
        if not (speaker and scope.admit.allows(speaker)):
            return []
    return [await read_content(lookups, presence.location, message, speaker)]


def _store(tx: Transaction, item: InboxItem, scope: Scope, heard: list[Content]) -> None:
    erased = tx.tombstones.covered(scope, [content.message for content in heard])
    for content in heard:
        message = content.message
        if message.key in erased:
            continue
        is_held = item.compartment in tx.message_locations.holders(message.key)
        if message.poster is not Poster.BULKHEAD and not is_held:
            keep_heard(tx, scope, content, item.session, item.turn)
        elif message.opens_thread:
            _refer_to_opening(tx, item, message)


def _refer_to_opening(tx: Transaction, item: InboxItem, opening: Message) -> None:
    """It is in the transcript already, but perhaps as part of the channel's conversation."""
    transcript = tx.compartment(item.compartment).transcript
    kept, line = transcript.from_message(opening.key), transcript.said_in(item.session, item.turn)
    if line and not (kept and kept.session == item.session):
        transcript.set_details(line.id, line.details | {"thread_under": opening.key})
