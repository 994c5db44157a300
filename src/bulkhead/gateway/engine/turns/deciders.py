"""Who can be asked to decide something, and how it is put to them."""

from contextlib import suppress

from bulkhead.adapters.errors import LookupFailed
from bulkhead.gateway.db.queries.inbox import InboxItem
from bulkhead.gateway.db.queries.outbox import OutboxPiece, Purpose
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.engine.runtime import Runtime
from bulkhead.gateway.engine.turns.rechecking import recheck_turn
from bulkhead.gateway.services.resolution.decide import peek
from bulkhead.gateway.services.resolution.lookups import Presence
from bulkhead.routing.decisions import FirstUse, Routed
from bulkhead.routing.envelopes import Location, Speaker
from bulkhead.routing.ids import Platform, UserId
from bulkhead.routing.platforms import TRAITS
from bulkhead.routing.roles import Role, is_staff, role_of
from bulkhead.routing.scope import Scope

_STAFF_ASKED = 3


def in_the_open(runtime: Runtime, item: InboxItem, whole: OutboxPiece) -> list[OutboxPiece]:
    *earlier, last = runtime.adapter(item.address).render(whole.text)
    pieces = [OutboxPiece(purpose=Purpose.OFFER, text=text) for text in earlier]
    return [*pieces, OutboxPiece(purpose=Purpose.OFFER, text=last, buttons=whole.buttons)]


async def known_staff(runtime: Runtime, scope: Scope) -> list[UserId]:
    """Those who last spoke in this channel, or bound it."""
    channel = scope.conversation.without_thread
    return await runtime.db.read(
        lambda tx: tx.tenant(scope.tenant).channel_staff.latest(channel, _STAFF_ASKED)
    )


async def staff_at_hand(runtime: Runtime, item: InboxItem, scope: Scope) -> list[UserId]:
    return list(await reachable_staff(runtime, item, await known_staff(runtime, scope)))


async def reachable_staff(
    runtime: Runtime, item: InboxItem, users: list[UserId]
) -> dict[UserId, Role]:
    """Those of them who may speak here now, and so may be shown what was said here."""
    present: list[Presence] = []
    for user in users:
        with suppress(LookupFailed):
            present.append(await runtime.lookups(item.address).presence(item.address, user))
    return await runtime.db.read(lambda tx: _admitted_staff(tx, item, present))


def _admitted_staff(
    tx: Transaction, item: InboxItem, present: list[Presence]
) -> dict[UserId, Role]:
    tenant = tx.tenants.of_space(item.space)
    return {
        presence.speaker.id: role_of(tenant, item.space, presence.speaker)
        for presence in present
        if tenant
        and presence.speaker
        and is_staff(tenant, item.space, presence.speaker)
        and _may_be_shown(item.address.platform, presence.location, presence.speaker)
        and (isinstance(peek(tx, presence), Routed | FirstUse) or recheck_turn(tx, presence, item))
    }


def _may_be_shown(platform: Platform, here: Location, person: Speaker) -> bool:
    """A private reply that goes by DM would also reach someone who cannot read the place."""
    if here.private_thread:
        return False  # Its members are not known.
    if here.readers.private and not TRAITS[platform].private_replies_stay_in_place:
        return not here.viewers.isdisjoint({person.id, *person.roles})
    return True
