"""Puts a turn's suggestions to the people who may decide them."""

from dataclasses import replace

from bulkhead.gateway.db.handle import new_id
from bulkhead.gateway.db.queries.inbox import InboxItem
from bulkhead.gateway.db.queries.outbox import OutboxPiece, Purpose
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.engine.runtime import Runtime
from bulkhead.gateway.engine.turns.deciders import in_the_open, staff_at_hand
from bulkhead.gateway.features.memory.suggesting import may_decide
from bulkhead.gateway.features.memory.suggestion_queries import Suggestions
from bulkhead.gateway.features.memory.words import offer
from bulkhead.gateway.services.resolution.decide import recheck
from bulkhead.routing.scope import Scope

_OFFERS_IN_A_TURN = 3
"""Any more wait in `memory review`."""


async def make_offers(runtime: Runtime, item: InboxItem, scope: Scope) -> list[OutboxPiece]:
    made = await runtime.db.read(
        lambda tx: Suggestions(tx.scoped(scope)).of_run(scope.inside, item.trace)
    )
    # Outsiders may have been let in since the turn began.
    current = await _scope_now(runtime, item) if made else None
    if current is None:
        return []

    def read(tx: Transaction) -> tuple[list[OutboxPiece], bool]:
        offers = [
            offer(tx.tenant(current.tenant), tx.scoped(current), current, suggestion)
            for suggestion in made[:_OFFERS_IN_A_TURN]
        ]
        pieces = [
            OutboxPiece(purpose=Purpose.OFFER, text=text, buttons=row) for text, row in offers
        ]
        return pieces, may_decide(tx.scoped(current), current)

    offers, speaker_decides = await runtime.db.read(read)
    if speaker_decides and not current.outsiders_read:
        return [piece for each in offers for piece in in_the_open(runtime, item, each)]
    staff = [item.user] if speaker_decides else await staff_at_hand(runtime, item, current)
    return [replace(each, key=new_id(), whisper_to=user) for each in offers for user in staff]


async def _scope_now(runtime: Runtime, item: InboxItem) -> Scope | None:
    presence = await runtime.lookups(item.address).presence(item.address, item.user)
    return await runtime.db.read(lambda tx: recheck(tx, presence, item.compartment, item.epoch))
