"""Clears away what an import had loaded when it failed or was killed."""

from datetime import timedelta

from bulkhead.gateway.store.archive.unfinished import UnfinishedImports
from bulkhead.gateway.store.database import Database
from bulkhead.gateway.store.handle import CompartmentKey, now
from bulkhead.gateway.store.pacing import write_while

_LONGER_THAN_ANY_IMPORT = timedelta(hours=12)


async def discard(db: Database, key: CompartmentKey) -> None:
    await write_while(db, lambda tx: tx.compartment(key).eraser.thin_out())
    await db.write(lambda tx: tx.compartment(key).eraser.erase())
    await db.write(lambda tx: tx.scrubs_owed.add())


async def discard_abandoned(db: Database) -> None:
    moment = now() - _LONGER_THAN_ANY_IMPORT
    for key in await db.read(lambda tx: UnfinishedImports(tx.handle()).begun_before(moment)):
        await discard(db, key)
