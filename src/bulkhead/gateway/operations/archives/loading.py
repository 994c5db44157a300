"""Writes an archive's records into a new compartment."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from bulkhead.gateway.db import counters
from bulkhead.gateway.db import records as core
from bulkhead.gateway.db.batches import in_batches, refusing_bad_rows
from bulkhead.gateway.db.handle import CompartmentKey, new_id, now
from bulkhead.gateway.db.queries.runs import Status
from bulkhead.gateway.db.record_values import Record
from bulkhead.gateway.db.search_index.rebuild import Rebuild
from bulkhead.gateway.db.tables.erasure import retention_periods
from bulkhead.gateway.db.tables.system import inbox, tenants
from bulkhead.gateway.db.tables.tenant import compartments
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.features.files.queries import Files
from bulkhead.gateway.features.files.records import File
from bulkhead.gateway.features.knowledge.document_queries import Documents
from bulkhead.gateway.features.memory.queries import Memories
from bulkhead.gateway.operations.archives.contents import AUDIT, FILES, MESSAGES, SERIES, Series
from bulkhead.gateway.operations.archives.manifest import Packed
from bulkhead.routing.bindings import Compartment
from bulkhead.routing.envelopes import file_key
from bulkhead.routing.ids import PersonId, ProfileId, TenantId

RETENTION_WAITS = timedelta(days=1)
"""Or an old archive would be emptied before anybody had seen that it has a retention period."""
_TURNS = ("turn", "last_turn", "consolidated_turn", "reset_after_turn")
_LOADED_AT_ONCE = 200
_INDEXED_AT_ONCE = 20


@dataclass(frozen=True, slots=True)
class Cast:
    """Who and what the archive's ids stand for in this tenant."""

    people: Mapping[str, PersonId]
    profiles: Mapping[str, ProfileId]


class Loader:
    """Ids that are unique in the whole install are given anew. The others stay."""

    def __init__(
        self,
        tx: Transaction,
        tenant: TenantId,
        into: Compartment,
        cast: Cast,
        let_others_write: Callable[[], None],
    ) -> None:
        self._let_others_write = let_others_write
        self._tx, self._into, self._cast = tx, into, cast
        self._key = CompartmentKey(tenant, into.id)
        self._db = tx.handle(tenant, into.id)
        self._sessions: dict[str, str] = {}
        self._messages: dict[int, int] = {}
        self._turns = {0: 0}

    def number(self, every: Iterable[Record]) -> None:
        """Call first. The inbox gives the turns, so that new ones will come after them."""
        turns: set[int] = set()
        messages, epoch = [], 0
        for record in every:
            self._let_others_write()
            turns.update(getattr(record, name, 0) for name in _TURNS)
            if isinstance(record, core.Message):
                messages.append(record.id)
            elif isinstance(record, core.Session):
                self._sessions[record.id] = new_id()
                epoch = max(epoch, record.epoch)
        for old, table, new in (
            (turns - {0}, inbox, self._turns),
            (messages, MESSAGES.table, self._messages),
        ):
            ids = counters.reserve(self._tx.connection, table, len(old))
            new.update(zip(sorted(old), ids, strict=True))
        # A later binding must not happen on the epoch of one of these sessions.
        behind = (tenants.c.id == self._key.tenant) & (tenants.c.last_epoch < epoch)
        self._db.run(self._db.update(tenants).where(behind).values(last_epoch=epoch))

    def load(
        self, read: Callable[[Series], Iterable[Record]], content: Callable[[File], bytes]
    ) -> None:
        """The audit record is each install's own, so the archive's is only for reading."""
        for series in SERIES:
            if series is AUDIT:
                continue
            rows = (self._row(series, record, content) for record in read(series))
            with refusing_bad_rows(f"{series.name}.jsonl"):
                for batch in in_batches(rows, _LOADED_AT_ONCE):
                    self._db.insert_many(series.table, batch)
                    if "source_key" in series.table.c:
                        self._note_copies(batch)
                    self._let_others_write()

    def settle(self, packed: Packed) -> None:
        made = self._db.update(compartments).where(compartments.c.id == self._key.id)
        self._db.run(made.values(created_at=packed.created_at))
        if packed.retention_days:
            self._db.insert(
                retention_periods,
                tenant_id=self._key.tenant,
                compartment_id=self._key.id,
                days=packed.retention_days,
                due_at=now() + RETENTION_WAITS,
            )

    def _row(
        self, series: Series, record: Record, content: Callable[[File], bytes]
    ) -> dict[str, Any]:
        values = record.model_dump()
        for names, new in (
            (("person", "approver_id"), self._cast.people),
            (("session",), self._sessions),
            (_TURNS, self._turns),
            (("evidence",), self._messages),
        ):
            values |= {name: new.get(values[name]) for name in names if name in values}
        row = {column: values[field] for field, column in series.columns.items()}
        return row | self._particulars(record, content)

    def _particulars(self, record: Record, content: Callable[[File], bytes]) -> dict[str, Any]:
        """Nothing that was under way goes on: a schedule gets no timer, and a run no turn."""
        match record:
            case core.Session():
                return {"id": self._sessions[record.id], "fence": 0}
            case core.Message():
                details = record.details.model_dump(exclude_none=True)
                return {"id": self._messages[record.id], "details": details}
            case File():
                return {"content": content(record), "characters": len(record.text), "indexed": 0}
            case core.Variable() if self._into.owner:
                # Its owner has had the archive in hand, and must not pass for the operator.
                return {"set_by": "import"}
            case core.Run():
                return {
                    "profile_id": self._cast.profiles[record.profile],
                    "status": Status.STOPPED if record.status is Status.RUNNING else record.status,
                    "report": record.report and self._report(record.report),
                }
        return record.on_import()

    def _report(self, report: core.Report) -> dict[str, Any]:
        values = report.model_dump()
        for name in ("messages", "dropped_messages"):
            values[name] = [self._messages[old] for old in values[name] if old in self._messages]
        return values

    def _note_copies(self, rows: list[dict[str, Any]]) -> None:
        """So that an edit or a deletion on the platform still follows them."""
        for row in rows:
            if key := row["source_key"]:
                self._tx.message_locations.note(key, self._key)
                for each in row.get("details", {}).get("attachments") or ():
                    if each.get("id") and "/" in key:
                        self._tx.message_locations.note(file_key(key, each["id"]), self._key)

    def index(self) -> None:
        rebuild, files = Rebuild(self._db), Files(self._db)
        line: int | None = 0
        while line is not None:
            line = rebuild.lines(line, _INDEXED_AT_ONCE).resume_after
            self._let_others_write()
        memory: str | None = ""
        while memory is not None:
            memory = Memories(self._db).reindex(memory, _INDEXED_AT_ONCE).resume_after
            self._let_others_write()
        for _ in Documents(self._db).index_the_rest():
            self._let_others_write()
        table = FILES.table
        for file in self._db.run(self._db.select(table, table.c.id)).scalars().all():
            for step in files.indexing(file):
                step.store(self._db)
                self._let_others_write()
            self._let_others_write()
