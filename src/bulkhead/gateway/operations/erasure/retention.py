"""Retention periods, and deleting what has outlived one."""

from datetime import datetime, timedelta

from sqlalchemy import ColumnElement, exists

from bulkhead.gateway.db.handle import CompartmentKey, CompartmentTopic, Topic, now
from bulkhead.gateway.db.queries.inbox import Stage
from bulkhead.gateway.db.tables.compartment import messages
from bulkhead.gateway.db.tables.erasure import retention_periods as periods
from bulkhead.gateway.db.tables.system import inbox
from bulkhead.gateway.db.tables.tools import cached_results
from bulkhead.gateway.features.files.tables import files
from bulkhead.gateway.features.memory.suggestion_queries import Suggestions
from bulkhead.gateway.features.memory.tables import memories, suggestions
from bulkhead.gateway.operations.erasure.rows import FILES_IN_A_BATCH, delete_some, delete_where

BATCH = 200
"""Each batch is a transaction, and an entry in the audit record."""


class RetentionPeriods(Topic):
    def days(self, compartment: CompartmentKey) -> int | None:
        query = self._db.select(periods, periods.c.days).where(*_of(compartment))
        return self._db.run(query).scalar()

    def set(self, compartment: CompartmentKey, days: int | None) -> None:
        """`None` keeps everything. Any other is due at once."""
        if days is None:
            self._db.run(self._db.delete(periods).where(*_of(compartment)))
            return
        self._db.upsert(
            periods,
            compartment_id=compartment.id,
            tenant_id=compartment.tenant,
            days=days,
            due_at=now(),
        )

    def compartments(self) -> list[CompartmentKey]:
        rows = self._db.run(self._db.select(periods))
        return [CompartmentKey(row.tenant_id, row.compartment_id) for row in rows]

    def next_due(self) -> tuple[CompartmentKey, int] | None:
        query = self._db.select(periods).where(periods.c.due_at <= now())
        row = self._db.run(query.order_by(periods.c.due_at).limit(1)).first()
        return (CompartmentKey(row.tenant_id, row.compartment_id), row.days) if row else None

    def put_off(self, compartment: CompartmentKey, by: timedelta) -> None:
        self._db.run(self._db.update(periods).where(*_of(compartment)).values(due_at=now() + by))


class OldContent(CompartmentTopic):
    def delete_batch(self, before: datetime) -> int:
        """Returns how many rows went. Call it until none do."""
        db = self._db
        # A turn that is under way, or waits for an approval, still needs its lines.
        is_open = exists().where(inbox.c.id == messages.c.turn, inbox.c.state != Stage.DONE)
        # A file's passages are as old as it is, and go first: there may be thousands.
        if lines := delete_some(db, messages, BATCH, messages.c.said_at < before, ~is_open):
            return lines
        old = db.select(memories, memories.c.id).where(memories.c.made_at < before).limit(BATCH)
        forgotten = db.run(old).scalars().all()
        if forgotten:
            Suggestions(db).withdraw_about(forgotten)
        return (
            delete_where(db, memories, memories.c.id.in_(forgotten))
            + delete_some(db, files, FILES_IN_A_BATCH, files.c.made_at < before)
            + delete_some(db, suggestions, BATCH, suggestions.c.made_at < before)
            + delete_where(db, cached_results, cached_results.c.expires_at <= now())
        )


def _of(compartment: CompartmentKey) -> list[ColumnElement[bool]]:
    return [periods.c.tenant_id == compartment.tenant, periods.c.compartment_id == compartment.id]
