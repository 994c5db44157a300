"""Retention periods, and deleting what has outlived one."""

from datetime import datetime, timedelta
from pkgutil import resolve_name

from sqlalchemy import ColumnElement, Table, exists

from bulkhead.gateway.db.handle import CompartmentKey, CompartmentTopic, Topic, now
from bulkhead.gateway.db.queries.inbox import Stage
from bulkhead.gateway.db.tables.compartment import messages
from bulkhead.gateway.db.tables.erasure import retention_periods as periods
from bulkhead.gateway.db.tables.handling import (
    Expires,
)
from bulkhead.gateway.db.tables.system import inbox
from bulkhead.gateway.db.tables.tools import cached_results
from bulkhead.gateway.operations.erasure.rows import delete_some, delete_where, expiring

MOST_DAYS = 36_500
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
        is_open = exists().where(
            *db.own(inbox),
            *db.own(messages),
            inbox.c.id == messages.c.turn,
            inbox.c.state != Stage.DONE,
        )
        # A file's passages are as old as it is, and go first: there may be thousands.
        stated = dict(expiring())
        if lines := self._delete(messages, stated.pop(messages), before, ~is_open):
            return lines
        deleted = sum(self._delete(table, expires, before) for table, expires in stated.items())
        return deleted + delete_where(db, cached_results, cached_results.c.expires_at <= now())

    def _delete(
        self, table: Table, expires: Expires, before: datetime, *only: ColumnElement[bool]
    ) -> int:
        db, is_old = self._db, table.c[expires.column] < before
        most = expires.at_once or BATCH
        if not expires.before_deleting:
            return delete_some(db, table, most, is_old, *only)
        old = db.select(table, table.c.id).where(is_old, *only).limit(most)
        if ids := db.run(old).scalars().all():
            resolve_name(expires.before_deleting)(db, ids)
        return delete_where(db, table, table.c.id.in_(ids))


def _of(compartment: CompartmentKey) -> list[ColumnElement[bool]]:
    return [periods.c.tenant_id == compartment.tenant, periods.c.compartment_id == compartment.id]
