"""The last step of an erasure: deleted rows must also leave the database's files."""

import asyncio
from datetime import timedelta

from bulkhead.gateway.db.handle import now
from bulkhead.gateway.db.unscoped.database import Database
from bulkhead.gateway.operations.erasure import record
from bulkhead.gateway.operations.erasure.scrubs import ScrubsOwed


async def save_record(db: Database) -> None:
    """Copy the record of erasures to where it outlives the database. Raises `StoreUnavailable`."""
    if db.home:
        await asyncio.to_thread(record.copy_to_file, db.home, await db.read(record.in_database))


async def finish_scrubs(db: Database, *, owed_for: timedelta = timedelta()) -> bool:
    """False if none was owed, or not for that long. Raises `StoreUnavailable`."""
    owed = await db.read(lambda tx: ScrubsOwed(tx).all())
    if not any(since <= now() - owed_for for since in owed.values()):
        return False
    await save_record(db)
    await db.rewrite()
    await db.write(lambda tx: ScrubsOwed(tx).settle(owed))
    return True
