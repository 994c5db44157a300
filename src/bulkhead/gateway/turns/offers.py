"""Puts a turn's suggestions to the people who may decide them."""

from contextlib import suppress

from bulkhead.adapters.errors import LookupFailed
from bulkhead.gateway.memory.suggesting import may_decide
from bulkhead.gateway.memory.words import offer
from bulkhead.gateway.resolution.decide import peek, recheck
from bulkhead.gateway.resolution.lookups import Presence
from bulkhead.gateway.store.inbox import Item
from bulkhead.gateway.store.outbox import Piece, Purpose
from bulkhead.gateway.store.transaction import Transaction
from bulkhead.gateway.turns.runtime import Runtime
from bulkhead.routing.decisions import FirstUse, Routed
from bulkhead.routing.envelopes import Location, Speaker
from bulkhead.routing.ids import Platform, UserId
from bulkhead.routing.roles import is_staff
from bulkhead.routing.scope import Scope

_STEWARDS_ASKED = 3
_OFFERS_IN_A_TURN = 3
"""Any more wait in `memory review`."""


async def make_offers(runtime: Runtime, item: Item, scope: Scope) -> list[Piece]:
    made = await runtime.db.read(
        lambda tx: tx.scoped(scope).suggestions.of_run(scope.inside, item.trace)
    )
    # Outsiders may have been let in since the turn began.
    current = await _scope_now(runtime, item) if made else None
    if current is None:
        return []

    def read(tx: Transaction) -> tuple[list[Piece], bool]:
        offers = [offer(tx, current, suggestion) for suggestion in made[:_OFFERS_IN_A_TURN]]
        pieces = [Piece(purpose=Purpose.OFFER, text=text, buttons=row) for text, row in offers]
        return pieces, may_decide(tx.scoped(current), current)

    offers, speaker_decides = await runtime.db.read(read)
    if speaker_decides and not current.outsiders_read:
        return [piece for each in offers for piece in _rendered(runtime, item, each)]
    staff = [item.user] if speaker_decides else await _staff_at_hand(runtime, item, current)
    return [
        Piece(purpose=Purpose.OFFER, text=each.text, buttons=each.buttons, whisper_to=user)
        for each in offers
        for user in staff
    ]


async def _scope_now(runtime: Runtime, item: Item) -> Scope | None:
    presence = await runtime.lookups(item.address).presence(item.address, item.user)
    return await runtime.db.read(lambda tx: recheck(tx, presence, item.compartment, item.epoch))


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
        and _may_be_shown(item.address.platform, presence.location, presence.speaker)
        and isinstance(peek(tx, presence), Routed | FirstUse)
    ]


def _may_be_shown(platform: Platform, here: Location, person: Speaker) -> bool:
    """Discord whispers by DM, which would also reach someone who cannot read the place."""
    if here.private_thread:
        return False  # Its members are not known.
    if platform is Platform.DISCORD and here.readers.private:
        return not here.viewers.isdisjoint({person.id, *person.roles})
    return True
