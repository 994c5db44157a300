"""Restores a backup, paused. The install that it was taken of went on, so nothing is taken up."""

import asyncio
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from bulkhead.gateway.base.refusal import Refusal
from bulkhead.gateway.base.timetable import ticks
from bulkhead.gateway.db.batches import RowsRefused
from bulkhead.gateway.db.handle import now
from bulkhead.gateway.db.queries.audit import AuditKind
from bulkhead.gateway.db.queries.inbox import InboxItem, Stage
from bulkhead.gateway.db.queries.outbox import Progress as Sending
from bulkhead.gateway.db.queries.runs import Status
from bulkhead.gateway.db.unscoped.database import Database
from bulkhead.gateway.db.unscoped.due_rows import due_rows
from bulkhead.gateway.db.unscoped.migrate import revisions
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.engine.turns.endings import clear_away
from bulkhead.gateway.features.schedules.queries import Schedules, Timer, Timers
from bulkhead.gateway.features.schedules.tables import timers
from bulkhead.gateway.operations.archives.zip_reading import BadZip, ZipReader, damaged, decoded
from bulkhead.gateway.operations.archives.zip_writing import Progress, Tally
from bulkhead.gateway.operations.backups.backup import FORMAT, VERSION, BackupManifest, table_path
from bulkhead.gateway.operations.backups.restoring import replace_all
from bulkhead.gateway.operations.erasure import record
from bulkhead.gateway.operations.erasure.repeating import erase_again
from bulkhead.gateway.operations.erasure.scrubbing import finish_scrubs
from bulkhead.gateway.operations.tools import TOOLS
from bulkhead.routing.ids import Platform

_MAY_HAVE_RUN = "it may have run already, before a backup was restored"


class BackupFile:
    """Its calls raise `BadZip`."""

    def __init__(self, reader: ZipReader) -> None:
        self._reader = reader
        self.manifest = reader.manifest(BackupManifest, FORMAT, VERSION)
        if self.manifest.revision not in revisions():
            raise BadZip(
                f"was made by a newer Bulkhead, so upgrade: its schema is {self.manifest.revision}"
            )
        self.total = sum(self.manifest.rows.values())

    def rows(self, table: str, tally: Tally) -> Iterator[dict[str, Any]]:
        lines = self._reader.lines(table_path(table), self.manifest.rows[table])
        return (decoded(line, where) for where, line in tally.counting(lines))

    def check(self, progress: Progress | None = None) -> None:
        tally = Tally(progress, self.total)
        for table in self.manifest.rows:
            for _ in self.rows(table, tally):
                pass


@dataclass(frozen=True, slots=True)
class Restored:
    unfinished: int
    """The turns that were under way, and are given up."""
    undone: Counter[str]
    """The kinds of audit entry that this database had, and the backup had not."""
    erased_again: int


def restore_backup(db: Database, backup: BackupFile, progress: Progress | None = None) -> Restored:
    """All or nothing. Hold the server's lock."""
    manifest, tally = backup.manifest, Tally(progress, backup.total)
    tables = {table: partial(backup.rows, table, tally) for table in manifest.rows}
    try:
        with db.transaction(as_owner=True) as tx:
            erasures = record.in_database(tx) + (record.in_file(db.home) if db.home else [])
            undone, later = replace_all(tx, manifest.revision, tables, manifest.counters, erasures)
            unfinished = [
                item
                for platform in Platform
                for session in tx.inbox.open_sessions(platform)
                for item in tx.inbox.open_in(session)
            ]
            for item in unfinished:
                _give_up(tx, item)
            erase_again(tx, later)
            tx.restores.pause(manifest.made_at)
            _record(tx, "install.restore", taken_at=manifest.made_at.isoformat())
    except RowsRefused as error:
        raise damaged(str(error)) from None
    db.backend.prepare()  # The runtime role's rights went with the old tables.
    db.backend.scrub()
    asyncio.run(finish_scrubs(db))
    return Restored(len(unfinished), undone, len(later))


def resume_install(db: Database) -> int:
    """Returns how many schedules had a run passed over."""
    with db.transaction() as tx:
        restored_at = tx.restores.paused_since()
        if restored_at is None:
            raise Refusal("This install is not paused.")
        due = [Timer.of(row) for platform in Platform for row in due_rows(tx, timers, platform)]
        doubtful = [timer for timer in due if timer.due_at <= restored_at]
        for timer in doubtful:
            _pass_over(tx, timer)
        tx.restores.resume()
        _record(tx, "install.resume")
    return len(doubtful)


def _give_up(tx: Transaction, item: InboxItem) -> None:
    """In silence: it was very likely finished after the backup."""
    store = tx.compartment(item.compartment)
    if item.stage is Stage.WAITING:
        store.runs.end(item.trace, Status.STOPPED)
    for approval in store.approvals.open_in(item.session, item.turn):
        store.approvals.close(approval.run_id)
    clear_away(store, item, TOOLS.values())
    for piece in store.outbox.pieces(item.turn):
        if piece.progress is not Sending.SENT:
            store.outbox.drop(piece.key)
    tx.inbox.advance(item.turn, Stage.DONE)


def _pass_over(tx: Transaction, timer: Timer) -> None:
    schedules = Schedules(tx.compartment(timer.compartment))
    schedule = schedules.lock(timer.schedule)
    if schedule is None:
        return
    schedules.note_run(schedule.id, _MAY_HAVE_RUN)
    if coming := schedule.cron and ticks(schedule.cron, schedule.zone, now(), 1):
        Timers(tx).set(replace(timer, due_at=coming[0]))
    else:
        Timers(tx).clear(schedule.id)


def _record(tx: Transaction, action: str, **details: Any) -> None:
    for tenant in tx.tenants.all():
        tx.tenant(tenant.id).audit.record(AuditKind.ADMIN, action, **details)
