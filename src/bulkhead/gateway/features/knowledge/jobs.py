"""The timer that keeps collections in step."""

from datetime import timedelta

import structlog

from bulkhead.gateway.contracts.jobs import Pace, TenantJob, TenantRun
from bulkhead.gateway.db.handle import now
from bulkhead.gateway.features.knowledge.collection_queries import Collections
from bulkhead.gateway.features.knowledge.sources.source import SourceDown
from bulkhead.gateway.features.knowledge.syncing import Syncing

log = structlog.get_logger()

_LOOK_EVERY_SECONDS = 60


async def _sync_due(run: TenantRun) -> None:
    minutes = run.settings.knowledge_sync_minutes
    for collection in await run.read(lambda store: Collections(store).all()):
        tried = collection.tried_at
        if tried is None or (minutes and now() - tried >= timedelta(minutes=minutes)):
            try:
                await Syncing(collection=collection, write=run.write, home=run.settings.home).run()
            except SourceDown as down:
                log.warning("source down", collection=collection.id, reason=str(down))


SYNC = TenantJob(
    name="knowledge sync", pace=lambda settings: Pace(_LOOK_EVERY_SECONDS), run=_sync_due
)
