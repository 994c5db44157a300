"""The gateway's upkeep: retention periods, unfinished erasures and imports, and pruning."""

import asyncio
from datetime import timedelta

import structlog

from bulkhead.gateway.db.handle import now
from bulkhead.gateway.db.queries.audit import AuditKind
from bulkhead.gateway.db.unscoped.database import Database
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.operations.archives.abandoned import discard_abandoned
from bulkhead.gateway.operations.erasure.pruning_job import prune_if_due
from bulkhead.gateway.operations.erasure.retention import OldContent, RetentionPeriods
from bulkhead.gateway.operations.erasure.scrubbing import finish_scrubs

log = structlog.get_logger()

BETWEEN_BATCHES_SECONDS = 0.05
_SWEEPS_APART = timedelta(hours=1)
_LEFT_TO_ITS_ERASURE = timedelta(minutes=2)


async def delete_old_content(db: Database) -> None:
    await delete_overdue(db)
    if await finish_scrubs(db, owed_for=_LEFT_TO_ITS_ERASURE):
        log.info("erasure finished")
    await discard_abandoned(db)
    await prune_if_due(db)


async def delete_overdue(db: Database) -> None:
    deleted_any = False
    while (deleted := await db.write(_delete_batch)) is not None:
        if deleted:
            deleted_any = True
            await asyncio.sleep(BETWEEN_BATCHES_SECONDS)
    if deleted_any:
        await db.scrub()


def _delete_batch(tx: Transaction) -> int | None:
    """`None` if nothing is due. The period is read anew each time, since it may be lifted."""
    due = RetentionPeriods(tx).next_due()
    if due is None:
        return None
    key, days = due
    deleted = OldContent(tx.compartment(key)).delete_batch(now() - timedelta(days=days))
    # With more to do it goes to the back, so that a large one holds up no other.
    RetentionPeriods(tx).put_off(key, timedelta() if deleted else _SWEEPS_APART)
    if deleted:
        audit = tx.tenant(key.tenant).audit
        audit.record(AuditKind.ERASURE, "retention.delete", compartment=key.id, rows=deleted)
    return deleted
