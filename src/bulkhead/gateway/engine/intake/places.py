"""Makes bindings follow what happens to their places."""

from contextlib import suppress
from dataclasses import replace

import structlog

from bulkhead.adapters.changes import ChannelPlaced, ChannelRenumbered, Happening, PlaceChanged
from bulkhead.adapters.errors import LookupFailed
from bulkhead.gateway.db.handle import CompartmentKey, now
from bulkhead.gateway.db.renumbering import renumber
from bulkhead.gateway.db.tables import Wall
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.engine.runtime import Runtime
from bulkhead.gateway.services.resolution.category_moves import follow_move, note_categories
from bulkhead.gateway.services.resolution.decide import record_readers
from bulkhead.gateway.services.resolution.lookups import Lookups
from bulkhead.gateway.services.resolution.private_doors import check_door
from bulkhead.routing import edits
from bulkhead.routing.bindings import Binding, Hold
from bulkhead.routing.envelopes import Address, Conversation
from bulkhead.routing.ids import TenantId
from bulkhead.routing.places import Place

log = structlog.get_logger()


async def follow_place(runtime: Runtime, change: PlaceChanged) -> None:
    tenant = await runtime.db.read(lambda tx: _tenant_with_record(tx, change.place))
    if tenant is None:
        return
    log.info("place changed", place=str(change.place), what=change.what)
    if change.what in (Happening.JOINED, Happening.READERS_CHANGED):
        lookups = Lookups(runtime.db, runtime.adapters[change.place.space.platform])
        with suppress(LookupFailed):  # A door is checked again before each turn and each post.
            await check_door(lookups, change.place)
        if change.what is Happening.READERS_CHANGED:
            await _check_readers(runtime, tenant, change.place)
        return

    def follow(tx: Transaction) -> None:
        moment, bindings = tx.tenants.begin_edit(tenant), tx.tenant(tenant).bindings
        bindings.save(_after(change.what, bindings.at(change.place), moment))

    await runtime.db.write(follow)


async def follow_placing(runtime: Runtime, change: ChannelPlaced) -> None:
    def follow(tx: Transaction) -> None:
        if change.moved_at:
            follow_move(tx, change.place, change.category, change.moved_at)
        else:
            note_categories(tx, {change.place: change.category}, now())

    await runtime.db.write(follow)


async def follow_renumbering(runtime: Runtime, change: ChannelRenumbered) -> None:
    old, new = change.place, replace(change.place, channel=change.new_id)

    def move(tx: Transaction) -> None:
        tenant = tx.tenants.of_space(old.space)
        if tenant is None:
            return
        tx.tenants.begin_edit(tenant.id)
        for compartment in tx.inbox.served_in(old) + _compartments_named(tx, tenant.id, old):
            renumber(tx.compartment(compartment), Wall.COMPARTMENT, old, new)
        tx.tenant(tenant.id).bindings.move(old, new)
        renumber(tx.tenant(tenant.id), Wall.TENANT, old, new)
        renumber(tx, Wall.SYSTEM, old, new)

    await runtime.db.write(move)
    await follow_place(runtime, PlaceChanged(new, Happening.READERS_CHANGED))


def _compartments_named(tx: Transaction, tenant: TenantId, channel: Place) -> list[CompartmentKey]:
    """A channel's compartment may hold its memories without having had a message."""
    named = tx.tenant(tenant).bindings.at(channel).compartment
    return [CompartmentKey(tenant, named)] if named else []


def _tenant_with_record(tx: Transaction, place: Place) -> TenantId | None:
    tenant = tx.tenants.of_space(place.space)
    return tenant.id if tenant and tx.tenant(tenant.id).bindings.along([place]) else None


def _after(what: Happening, old: Binding, moment: edits.Moment) -> Binding:
    if what is Happening.DELETED:
        return edits.close(old, moment, in_chat=True)
    if what is Happening.ARCHIVED:
        return edits.pause(old, moment.now, Hold.ARCHIVED)
    return edits.resume(old, moment.now) if old.hold is Hold.ARCHIVED else old


async def _check_readers(runtime: Runtime, tenant: TenantId, place: Place) -> None:
    if place.channel is None:
        return
    address = Address(place.space.platform, place.space.id, place.channel)
    with suppress(LookupFailed):  # The channel's next message makes the same check.
        here = await runtime.adapter(address).locate(address, fresh=True)

        def record(tx: Transaction) -> None:
            tx.tenants.begin_edit(tenant)
            record_readers(tx, tenant, here)

        if here.kind in (Conversation.CHANNEL, Conversation.GROUP_DM):
            await runtime.db.write(record)
