"""Writes the whole database to a zip. docs/how-to/back-up.md describes it."""

from importlib.metadata import version
from pathlib import Path
from typing import Final, Literal

from bulkhead.gateway.db.handle import now
from bulkhead.gateway.db.queries.audit import AuditKind
from bulkhead.gateway.db.record_values import Id, Label, Number, Record, Time
from bulkhead.gateway.db.unscoped.database import Database
from bulkhead.gateway.db.unscoped.migrate import revisions
from bulkhead.gateway.db.unscoped.snapshots import snapshot
from bulkhead.gateway.operations.archives.zip_writing import (
    MANIFEST,
    Progress,
    Tally,
    replacing,
    zip_writer,
)
from bulkhead.gateway.operations.backups.taking import Everything

FORMAT: Final = "bulkhead-backup"
VERSION = 1


class BackupManifest(Record):
    format: Literal["bulkhead-backup"]
    version: int
    written_by: Label
    made_at: Time
    revision: Id
    """The last migration."""
    rows: dict[Id, Number]
    counters: dict[Id, Number]
    key_ids: list[Id]


def table_path(table: str) -> str:
    return f"tables/{table}.jsonl"


def take_backup(db: Database, out: Path, progress: Progress | None = None) -> BackupManifest:
    """Raises `Refusal`, and then `out` is as it was."""
    tally, made_at = Tally(progress), now()
    with replacing(out) as stream, snapshot(db) as tx, zip_writer(stream) as writer:
        everything = Everything(tx)
        rows = {
            table: writer.put_lines(table_path(table), tally.counting(lines))
            for table, lines in everything.tables()
        }
        manifest = BackupManifest(
            format=FORMAT,
            version=VERSION,
            written_by=version("bulkhead-gateway"),
            made_at=made_at,
            revision=revisions()[0],
            rows=rows,
            counters=everything.counters(),
            key_ids=everything.key_ids(),
        )
        writer.put(MANIFEST, manifest.model_dump_json(indent=2))
    with db.transaction() as tx:
        for tenant in tx.tenants.all():
            tx.tenant(tenant.id).audit.record(AuditKind.EXPORT, "install.backup")
    return manifest
