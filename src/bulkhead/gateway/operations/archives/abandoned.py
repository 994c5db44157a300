"""Clears away what an import had loaded when it failed or was killed."""

from datetime import timedelta

from bulkhead.gateway.db.handle import CompartmentKey, now
from bulkhead.gateway.db.unscoped.database import Database
from bulkhead.gateway.db.unscoped.pacing import write_while
from bulkhead.gateway.operations.archives.unfinished import UnfinishedImports
from bulkhead.gateway.operations.erasure.scrubs import ScrubsOwed
from bulkhead.gateway.operations.erasure.whole import CompartmentEraser

_LONGER_THAN_ANY_IMPORT = timedelta(hours=12)


async def discard(db: Database, key: CompartmentKey) -> None:
    await write_while(db, lambda tx: CompartmentEraser(tx.handle(key.tenant, key.id)).thin_out())
    await db.write(lambda tx: CompartmentEraser(tx.handle(key.tenant, key.id)).erase())
    await db.write(lambda tx: ScrubsOwed(tx).add())


async def discard_abandoned(db: Database) -> None:
    moment = now() - _LONGER_THAN_ANY_IMPORT
    for key in await db.read(lambda tx: UnfinishedImports(tx.handle()).begun_before(moment)):
        await discard(db, key)
