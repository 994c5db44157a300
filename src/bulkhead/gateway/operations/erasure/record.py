"""The record of erasures that outlives a restore: their audit entries, and a file with a copy."""

import json
import os
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path
from typing import Any

from filelock import FileLock

from bulkhead.gateway.db.errors import StoreUnavailable
from bulkhead.gateway.db.queries.audit import AuditKind
from bulkhead.gateway.db.tables.audit import audit
from bulkhead.gateway.db.tables.restoring import former_tenants
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.operations.backups.rows import as_line
from bulkhead.gateway.operations.backups.taking import tenant_ids

FILE = "erasures.jsonl"
_ACTIONS = ("compartment.erase", "person.erase", "tenant.erase")
_COLUMNS = [column for column in audit.c if column.name != "id"]

Entry = dict[str, Any]


def in_database(tx: Transaction) -> list[Entry]:
    erasures = (audit.c.kind == AuditKind.ERASURE) & audit.c.action.in_(_ACTIONS)
    return [
        row._asdict()
        for db in map(tx.handle, tenant_ids(tx))
        for row in db.run(db.select(audit, *_COLUMNS).where(erasures))
    ]


def in_file(home: Path) -> list[Entry]:
    """Raises `StoreUnavailable` if it cannot be read."""
    path = home / FILE
    try:
        lines = path.read_text().splitlines() if path.exists() else []
        return [_entry(json.loads(line)) for line in lines if line.strip()]
    except (OSError, ValueError, KeyError, TypeError):
        raise StoreUnavailable(
            f"{path} cannot be read. Put your copy there, or remove it"
        ) from None


def copy_to_file(home: Path, entries: Iterable[Entry]) -> None:
    """Adds those that it lacks. Raises `StoreUnavailable`."""
    if not (entries := list(entries)):
        return
    draft = home / f"{FILE}.new"
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(home / f"{FILE}.lock"):
            known = in_file(home)
            if new := lacking(entries, known):
                with draft.open("w") as file:
                    file.writelines(f"{as_line(entry)}\n" for entry in known + new)
                    file.flush()
                    os.fsync(file.fileno())
                draft.replace(home / FILE)
    except OSError as error:
        raise StoreUnavailable(f"{home / FILE} cannot be written: {error.strerror}") from None


def lacking(entries: Iterable[Entry], among: Iterable[Entry]) -> list[Entry]:
    """Each once, the earliest first."""
    there = set(map(_key, among))
    by_key = {_key(entry): entry for entry in entries}
    return [by_key[key] for key in sorted(by_key.keys() - there)]


def add_to_audit(tx: Transaction, entries: Iterable[Entry]) -> None:
    known = set(tenant_ids(tx))
    for entry in lacking(entries, in_database(tx)):
        db = tx.handle(entry["tenant_id"])
        if entry["tenant_id"] not in known:
            db.insert_if_new(former_tenants, id=entry["tenant_id"])
        db.insert_many(audit, [entry])


def _entry(read: dict[str, Any]) -> Entry:
    entry = {column.name: read[column.name] for column in _COLUMNS}
    return entry | {"at": datetime.fromisoformat(read["at"])}


def _key(entry: Entry) -> tuple[datetime, str, str, str]:
    subject = entry["compartment_id"] or entry["details"].get("account", "")
    return entry["at"], entry["tenant_id"], entry["action"], subject
