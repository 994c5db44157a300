"""The last step of an erasure: deleted rows must also leave the database's files."""

from datetime import timedelta

from bulkhead.gateway.store.database import Database
from bulkhead.gateway.store.handle import now


async def finish_scrubs(db: Database, *, owed_for: timedelta = timedelta()) -> bool:
    """False if none was owed, or not for that long. Raises `StoreUnavailable`."""
    owed = await db.read(lambda tx: tx.scrubs_owed.all())
    if not any(since <= now() - owed_for for since in owed.values()):
        return False
    await db.rewrite()
    await db.write(lambda tx: tx.scrubs_owed.settle(owed))
    return True
