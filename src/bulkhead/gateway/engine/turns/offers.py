"""Puts what a turn left to be decided to the people who may decide it."""

from dataclasses import replace

from bulkhead.gateway.contracts.hooks import Offer
from bulkhead.gateway.db.handle import new_id
from bulkhead.gateway.db.queries.inbox import InboxItem
from bulkhead.gateway.db.queries.outbox import OutboxPiece, Purpose
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.engine.runtime import Runtime
from bulkhead.gateway.engine.tools.context import bind
from bulkhead.gateway.engine.turns.deciders import in_the_open, staff_at_hand
from bulkhead.gateway.engine.turns.rechecking import recheck_turn
from bulkhead.routing.ids import UserId
from bulkhead.routing.scope import Scope


async def make_offers(runtime: Runtime, item: InboxItem) -> list[OutboxPiece]:
    # Outsiders may have been let in since the turn began.
    current = await _scope_now(runtime, item)
    if current is None:
        return []
    offers = await runtime.db.read(lambda tx: offers_in(tx, runtime, item, current))
    staff: list[UserId] = []
    if not all(offer.speaker_decides for offer in offers):
        staff = await staff_at_hand(runtime, item, current)
    pieces = []
    for offer in offers:
        whole = OutboxPiece(purpose=Purpose.OFFER, text=offer.text, buttons=offer.buttons)
        if offer.speaker_decides and not current.outsiders_read:
            pieces += in_the_open(runtime, item, whole)
        else:
            deciders = [item.user] if offer.speaker_decides else staff
            pieces += [replace(whole, key=new_id(), private_to=user) for user in deciders]
    return pieces


def offers_in(tx: Transaction, runtime: Runtime, item: InboxItem, scope: Scope) -> list[Offer]:
    makers = [hooks.offers for hooks in runtime.hooks if hooks.offers]
    return [offer for make in makers for offer in make(bind(tx, scope), item.trace)]


async def _scope_now(runtime: Runtime, item: InboxItem) -> Scope | None:
    presence = await runtime.lookups(item.address).presence(item.address, item.user)
    return await runtime.db.read(lambda tx: recheck_turn(tx, presence, item))
