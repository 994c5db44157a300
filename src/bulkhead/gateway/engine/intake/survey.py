"""After a fresh connection, finds the conversations in which something may have been missed."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from datetime import datetime, timedelta
from functools import partial
from typing import TypeVar

import structlog

from bulkhead.adapters.errors import LookupFailed
from bulkhead.adapters.groupings import HasCategories
from bulkhead.adapters.protocol import Adapter, IsInstalled
from bulkhead.adapters.read_back import ReadsBack
from bulkhead.gateway.base import limits
from bulkhead.gateway.db.handle import now
from bulkhead.gateway.db.unscoped.database import Database
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.engine.intake.catch_up import CatchUp
from bulkhead.gateway.services.resolution.category_moves import note_categories
from bulkhead.gateway.services.resolution.patience import patiently
from bulkhead.routing.bindings import Binding, State
from bulkhead.routing.envelopes import Address, Location
from bulkhead.routing.ids import ChannelId
from bulkhead.routing.places import Place, Space
from bulkhead.routing.routes import Route, find_route

T = TypeVar("T")
log = structlog.get_logger()

_RECENT = timedelta(days=7)
_PATIENCE_SECONDS = 90
_SPACES_AT_ONCE = 8


async def survey(db: Database, adapter: Adapter, catch_up: CatchUp) -> list[Address]:
    """Returns those that were active lately. Raises `StoreUnavailable`, and can be run again."""
    absence, platform = catch_up.absence, adapter.platform
    since = await catch_up.away_since()
    if since is None:
        await db.write(lambda tx: tx.listening.advance(platform, absence.ended_at))
    most = limits.PLACES_READ_BACK_WITH_RETRIES if adapter.redelivers else limits.PLACES_READ_BACK
    recent = await db.read(lambda tx: tx.claims.recently_active(platform, now() - _RECENT, most))

    room = asyncio.Semaphore(_SPACES_AT_ONCE)

    async def survey_space(space: Space) -> None:
        async with room:
            await record_categories(db, adapter, space, absence.ended_at)
            bound = await _bound_conversations(db, adapter, space, since) if since else []
        # Channels go first, since their history shows which threads need no reading.
        for conversation in [*bound, *(each for each in recent if each.space == space.id)]:
            catch_up.close_later(conversation)

    spaces = await _spaces(adapter)
    await asyncio.gather(*map(survey_space, spaces))
    surveyed = {space.id for space in spaces}
    for conversation in recent:
        if conversation.space not in surveyed:
            catch_up.close_later(conversation)
    absence.is_surveyed = True
    return recent


async def record_categories(
    db: Database, adapter: Adapter, space: Space, seen_at: datetime
) -> None:
    if isinstance(adapter, HasCategories):
        with suppress(LookupFailed):  # A channel's next message makes the same check.
            categories = await adapter.categories(space)
            await db.write(lambda tx: note_categories(tx, categories, seen_at))


async def _spaces(adapter: Adapter) -> set[Space]:
    if not isinstance(adapter, IsInstalled):
        return set()
    return await _asked(adapter.installed_in) or set()


async def _bound_conversations(
    db: Database, adapter: Adapter, space: Space, since: datetime
) -> list[Address]:
    bindings = await db.read(lambda tx: _bindings(tx, space))
    if not (bindings and isinstance(adapter, ReadsBack)):
        return []
    named = [b.place for b in bindings.values() if b.state is State.ACTIVE and b.place.channel]
    listed = await _asked(partial(adapter.conversations_since, space, since))
    if listed is None:
        return [_address_of(place) for place in named]
    served = [address for address, here in listed.items() if _is_served(here, bindings)]
    # Other threads are not listed, and one may be bound in a channel that is not.
    threads = [place for place in named if place.thread and not space.traits.threads_are_channels]
    return [*served, *map(_address_of, threads)]


def _bindings(tx: Transaction, space: Space) -> dict[Place, Binding]:
    tenant = tx.tenants.of_space(space)
    return {b.place: b for b in tx.tenant(tenant.id).bindings.set_up(space)} if tenant else {}


def _is_served(here: Location, bindings: Mapping[Place, Binding]) -> bool:
    return isinstance(find_route(here.chain, bindings), Route)


def _address_of(place: Place) -> Address:
    assert place.channel is not None
    if place.space.traits.threads_are_channels:
        return Address(
            place.space.platform, place.space.id, ChannelId(place.thread or place.channel)
        )
    return Address(place.space.platform, place.space.id, place.channel, place.thread)


async def _asked(look_up: Callable[[], Awaitable[T]]) -> T | None:
    """`None` if the platform keeps failing."""
    try:
        return await patiently(look_up, _PATIENCE_SECONDS)
    except LookupFailed as failure:
        log.error("conversations not listed", reason=str(failure))
        return None
