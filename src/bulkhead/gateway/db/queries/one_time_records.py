"""Records that are used once or expire, as they are stored: sealed, and found by a digest."""

from datetime import timedelta

from sqlalchemy import ColumnElement

from bulkhead.gateway.db.handle import SystemTopic, now
from bulkhead.gateway.db.tables.one_time import one_time_records as records
from bulkhead.routing.ids import TenantId


class OneTimeRecords(SystemTopic):
    def add(self, tenant: TenantId, digest: str, sealed: bytes, lasting: timedelta) -> None:
        self._db.run(self._db.delete(records).where(records.c.expires_at <= now()))
        self._db.insert(
            records, digest=digest, tenant_id=tenant, sealed=sealed, expires_at=now() + lasting
        )

    def get(self, digest: str) -> bytes | None:
        return self._db.run(
            self._db.select(records, records.c.sealed).where(_live(digest))
        ).scalar()

    def take(self, digest: str) -> bytes | None:
        """Of any number of callers, one gets it."""
        taking = self._db.delete(records).where(_live(digest)).returning(records.c.sealed)
        return self._db.run(taking).scalar()


def _live(digest: str) -> ColumnElement[bool]:
    return (records.c.digest == digest) & (records.c.expires_at > now())
