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
from bulkhead.gateway.store.transcript import Kind, Line
from bulkhead.gateway.turns.guard import Guard
from bulkhead.routing.envelopes import Message, Speaker
from bulkhead.routing.roles import is_staff
from bulkhead.routing.scope import Scope

log = structlog.get_logger()

Heard = tuple[Message, Speaker, str]


async def read_tail(guard: Guard, scope: Scope, session: Session, presence: Presence) -> None:
    """The turn goes on without it if the platform will not say."""
    try:
        heard = await _fetch(guard, scope, session, presence)
    except PlatformError as error:
        log.warning("thread could not be read", reason=str(error))
        return
    if heard:
        await guard.routed(lambda tx, current: _store(tx, guard.item, current, heard))


async def _fetch(guard: Guard, scope: Scope, session: Session, presence: Presence) -> list[Heard]:
    runtime, item = guard.runtime, guard.item
    adapter, lookups = runtime.adapter(item.address), runtime.lookups(item.address)
    if not isinstance(adapter, ReadsHistory):
        return []
    messages = await adapter.read_before(item.address, item.message, limits.TAIL_MESSAGES)
    boundaries = [scope.history_from, session.reset_at]
    heard = []
    for message in await runtime.db.read(lambda tx: _unread(tx, item, messages, boundaries)):
        speaker = await lookups.speaker(presence.location, message.author)
        if speaker and scope.admit.allows(speaker):
            text = message.text[: limits.MESSAGE_CHARACTERS]
            heard.append((message, speaker, await lookups.with_names(presence.location, text)))
    return heard


def _unread(
    tx: Transaction, item: Item, messages: list[Message], boundaries: list[datetime | None]
) -> list[Message]:
    last_turn = tx.claims.last_accepted_at(item.address, before=item.message)
    since = max(filter(None, [*boundaries, last_turn]), default=None)
    refused = tx.claims.turned_away([message.key for message in messages])
    return [m for m in messages if m.key not in refused and (since is None or m.sent_at > since)]


def _store(tx: Transaction, item: Item, scope: Scope, heard: list[Heard]) -> None:
    tenant = tx.tenants.of_space(item.space)
    assert tenant is not None
    erased = tx.tombstones.covered(scope, [message for message, _, _ in heard])
    for message, speaker, text in heard:
        if message.key in erased or item.compartment in tx.copies.holders(message.key):
            continue
        line = Line(
            session=item.session,
            turn=item.turn,
            kind=Kind.HEARD,
            person=tx.tenant(tenant.id).people.find_or_create(item.space, speaker.id),
            speaker=speaker.name,
            text=text,
            details={
                "staff": is_staff(tenant, item.space, speaker),
                "attachments": [{"name": each.name} for each in message.attachments],
            },
            source_key=message.key,
            private_to=scope.private_to,
            said_at=message.sent_at,
        )
        tx.scoped(scope).transcript.add(line)
        tx.copies.note(message.key, item.compartment)
