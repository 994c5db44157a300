"""Carries the audit record over a restore, which would otherwise be a way to shorten it."""

import json
from collections import Counter
from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import groupby
from typing import IO, Any

from sqlalchemy import func

from bulkhead.gateway.db.batches import in_batches
from bulkhead.gateway.db.handle import Handle
from bulkhead.gateway.db.tables.audit import audit
from bulkhead.gateway.db.tables.restoring import former_tenants
from bulkhead.gateway.db.unscoped.snapshots import streamed
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.operations.backups.rows import as_line
from bulkhead.gateway.operations.backups.taking import tenant_ids

_IN_FLIGHT = timedelta(hours=1)
"""An entry can be older than the backup's last, and still not have been committed by then."""


def set_aside(tx: Transaction, spool: IO[str]) -> None:
    columns = [column for column in audit.c if column.name != "id"]
    for db in map(tx.handle, tenant_ids(tx)):
        for row in streamed(db, db.select(audit, *columns).order_by(audit.c.id)):
            spool.write(f"{as_line(row._asdict())}\n")


def put_back(tx: Transaction, spool: IO[str]) -> Counter[str]:
    """Append the entries that the backup lacked. Returns how many of each kind."""
    spool.seek(0)
    known, kinds = tenant_ids(tx), Counter[str]()
    for tenant, entries in groupby(map(json.loads, spool), key=lambda entry: entry["tenant_id"]):
        db = tx.handle(tenant)
        if tenant not in known:
            db.insert(former_tenants, id=tenant)
        for batch in in_batches(_lacking(db, entries)):
            db.insert_many(audit, batch)
            kinds.update(entry["kind"] for entry in batch)
    return kinds


def _lacking(db: Handle, entries: Iterator[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    last = db.run(db.select(audit, func.max(audit.c.at))).scalar()
    recent = db.select(audit, audit.c.at, audit.c.action)
    found = db.run(recent.where(audit.c.at > last - _IN_FLIGHT)) if last else ()
    restored = {(row.at, row.action) for row in found}
    for entry in entries:
        at = datetime.fromisoformat(entry["at"])
        if not last or (at > last - _IN_FLIGHT and (at, entry["action"]) not in restored):
            yield entry | {"at": at}
