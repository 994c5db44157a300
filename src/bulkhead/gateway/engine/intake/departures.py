"""Suspends what depended on an account, an installation or a token that has gone."""

from contextlib import suppress

from bulkhead.adapters.changes import AccountChanged, SpaceChanged
from bulkhead.adapters.errors import LookupFailed
from bulkhead.adapters.protocol import Adapter, IsInstalled
from bulkhead.gateway.db.unscoped.database import Database
from bulkhead.gateway.services.resolution.departures import (
    has_departed,
    note_access,
    note_departure,
    note_installations,
)
from bulkhead.gateway.services.resolution.lookups import Lookups


async def follow_account(db: Database, adapter: Adapter, change: AccountChanged) -> None:
    space, user = change.space, change.user
    if not change.active:
        await db.write(lambda tx: note_departure(tx, space, user))
    elif await db.read(lambda tx: has_departed(tx, space, user)):
        # The event may be an old one sent again, so it is the look-up that lifts the suspension.
        with suppress(LookupFailed):
            await Lookups(db, adapter).identify(space, user, fresh=True)


async def follow_space(db: Database, change: SpaceChanged) -> None:
    await db.write(lambda tx: note_access(tx, change.space, change.lost))


async def check_installations(db: Database, adapter: Adapter) -> None:
    """For a new connection, which is not told what happened before it."""
    if isinstance(adapter, IsInstalled):
        with suppress(LookupFailed):
            installed = await adapter.installed_in()
            await db.write(lambda tx: note_installations(tx, adapter.platform, installed))
