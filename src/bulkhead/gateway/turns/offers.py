"""Puts a turn's suggestions to the people who may decide them."""

from contextlib import suppress

from bulkhead.adapters.errors import LookupFailed
from bulkhead.gateway.memory.suggesting import may_decide
from bulkhead.gateway.memory.words import offer
from bulkhead.gateway.resolution.decide import peek
from bulkhead.gateway.resolution.lookups import Presence
from bulkhead.gateway.store.inbox import Item
from bulkhead.gateway.store.outbox import Piece, Purpose
from bulkhead.gateway.store.transaction import Transaction
from bulkhead.gateway.turns.runtime import Runtime
from bulkhead.routing.decisions import FirstUse, Routed
from bulkhead.routing.ids import UserId
from bulkhead.routing.roles import is_staff
from bulkhead.routing.scope import Scope

_STEWARDS_ASKED = 3
_OFFERS_IN_A_TURN = 3
"""Any more wait in `memory review`."""


async def make_offers(runtime: Runtime, item: Item, scope: Scope) -> list[Piece]:
    def read(tx: Transaction) -> tuple[list[Piece], bool]:
        store = tx.scoped(scope)
        made = store.suggestions.of_run(scope.inside, item.trace)[:_OFFERS_IN_A_TURN]
        offers = [offer(tx, scope, suggestion) for suggestion in made]
        pieces = [Piece(purpose=Purpose.OFFER, text=text, buttons=row) for text, row in offers]
        return pieces, bool(made) and may_decide(store, scope)

    offers, speaker_decides = await runtime.db.read(read)
    if not offers:
        return []
    if speaker_decides and not scope.outsiders_read:
        return [piece for each in offers for piece in _rendered(runtime, item, each)]
    staff = [item.user] if speaker_decides else await _staff_at_hand(runtime, item, scope)
    return [
        Piece(purpose=Purpose.OFFER, text=each.text, buttons=each.buttons, whisper_to=user)
        for each in offers
        for user in staff
    ]


def _rendered(runtime: Runtime, item: Item, whole: Piece) -> list[Piece]:
    *earlier, last = runtime.adapter(item.address).render(whole.text)
    pieces = [Piece(purpose=Purpose.OFFER, text=text) for text in earlier]
    return [*pieces, Piece(purpose=Purpose.OFFER, text=last, buttons=whole.buttons)]


async def _staff_at_hand(runtime: Runtime, item: Item, scope: Scope) -> list[UserId]:
    """Staff known in this channel who may speak here now. With none, the offer waits for review."""
    channel = scope.conversation.without_thread
    known = await runtime.db.read(
        lambda tx: tx.tenant(scope.tenant).stewards.latest(channel, _STEWARDS_ASKED)
    )
    present: list[Presence] = []
    for user in known:
        with suppress(LookupFailed):
            present.append(await runtime.lookups(item.address).presence(item.address, user))
    return await runtime.db.read(lambda tx: _admitted_staff(tx, item, present))


def _admitted_staff(tx: Transaction, item: Item, present: list[Presence]) -> list[UserId]:
    tenant = tx.tenants.of_space(item.space)
    return [
        presence.speaker.id
        for presence in present
        if tenant
        and presence.speaker
        and is_staff(tenant, item.space, presence.speaker)
        and isinstance(peek(tx, presence), Routed | FirstUse)
    ]
