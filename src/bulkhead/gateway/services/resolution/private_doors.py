"""Pauses a private door as soon as the platform says that anyone else can read it."""

from contextlib import suppress

import structlog

from bulkhead.adapters.errors import PlatformError
from bulkhead.adapters.protocol import KnowsReaders, WritesDirectly
from bulkhead.gateway.db.queries.audit import SYSTEM, acting_as
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.services.resolution.lookups import Lookups, Presence
from bulkhead.gateway.services.resolution.words import place_name
from bulkhead.routing.bindings import Binding, Hold, State
from bulkhead.routing.edits import pause
from bulkhead.routing.envelopes import Address, Conversation, Location
from bulkhead.routing.ids import UserId
from bulkhead.routing.places import Place
from bulkhead.routing.private_doors import door_owner

log = structlog.get_logger()


async def vetted_presence(lookups: Lookups, address: Address, user: UserId) -> Presence:
    """For posting. The resolver then sees any pause that this made."""
    presence = await lookups.presence(address, user)
    await vet(lookups, presence.location)
    return presence


async def vet(lookups: Lookups, here: Location) -> None:
    if channel := _private_channel(here):
        await check_door(lookups, channel)


def is_open_door(tx: Transaction, here: Location) -> bool:
    """Where it is not, `vet` has nothing to do."""
    channel = _private_channel(here)
    return channel is not None and _open_door(tx, channel) is not None


def _private_channel(here: Location) -> Place | None:
    """The resolver itself refuses a door that is no longer one."""
    if here.space and here.kind is Conversation.CHANNEL and here.readers.private:
        return Place.of_channel(here.space, here.channel)
    return None


async def check_door(lookups: Lookups, channel: Place) -> None:
    """Does nothing unless the channel is an open door. Raises `LookupFailed`."""
    door = await lookups.db.read(lambda tx: _open_door(tx, channel))
    owner = door_owner(door) if door else None
    if owner is None or await reads_alone(lookups, channel, owner):
        return
    if await lookups.db.write(lambda tx: _pause(tx, channel, owner)):
        log.info("door paused", place=str(channel))
        await _tell_owner(lookups, channel, owner)


async def reads_alone(lookups: Lookups, channel: Place, user: UserId) -> bool:
    """False on a platform that cannot tell."""
    assert channel.channel is not None
    adapter = lookups.adapter
    address = Address(channel.space.platform, channel.space.id, channel.channel)
    return isinstance(adapter, KnowsReaders) and await adapter.reads_alone(address, user)


def _open_door(tx: Transaction, channel: Place) -> Binding | None:
    tenant = tx.tenants.of_space(channel.space)
    binding = tx.tenant(tenant.id).bindings.at(channel) if tenant else None
    return binding if binding and binding.state is State.ACTIVE and door_owner(binding) else None


def _pause(tx: Transaction, channel: Place, owner: UserId) -> bool:
    """False if the door has changed since it was read."""
    tenant = tx.tenants.of_space(channel.space)
    if tenant is None:
        return False
    moment, bindings = tx.tenants.begin_edit(tenant.id), tx.tenant(tenant.id).bindings
    door = bindings.at(channel)
    if door.state is not State.ACTIVE or door_owner(door) != owner:
        return False
    with acting_as(SYSTEM):
        bindings.save(pause(door, moment.now, Hold.WIDENED))
    return True


async def _tell_owner(lookups: Lookups, channel: Place, owner: UserId) -> None:
    text = (
        f"Someone else can read {place_name(channel)}, with all that is in it, so I have paused "
        "your door there. Once only you and I are left, run `account accept` in it again."
    )
    if isinstance(lookups.adapter, WritesDirectly):
        with suppress(PlatformError):  # Their next mention there is told the same.
            await lookups.adapter.write_to(channel.space, owner, text)
