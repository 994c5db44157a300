"""Which tables an archive draws on. tests/archives/left_out.py accounts for the rest."""

from dataclasses import dataclass

from sqlalchemy import Table

from bulkhead.gateway.db.tables import audit, compartment, tools
from bulkhead.gateway.features.files import tables as files
from bulkhead.gateway.features.memory import tables as memory
from bulkhead.gateway.features.schedules import tables as schedules
from bulkhead.gateway.operations.archives import records
from bulkhead.gateway.operations.archives.values import Record
from bulkhead.gateway.services.spend import tables as spend


@dataclass(frozen=True, slots=True)
class Series:
    """One JSON Lines file of a compartment, with a record for each row of a table."""

    name: str
    record: type[Record]
    table: Table

    @property
    def columns(self) -> dict[str, str]:
        """By field. A reference drops its `_id`."""
        fields, names = self.record.model_fields, self.table.c
        columns = {field: field if field in names else f"{field}_id" for field in fields}
        return {field: column for field, column in columns.items() if column in names}


SESSIONS = Series("sessions", records.Session, compartment.sessions)
MESSAGES = Series("messages", records.Message, compartment.messages)
FILES = Series("files", records.File, files.files)
MEMORIES = Series("memories", records.Memory, memory.memories)
AUDIT = Series("audit", records.AuditEntry, audit.audit)

# Each refers only to those before it.
SERIES = (
    SESSIONS,
    MESSAGES,
    FILES,
    MEMORIES,
    Series("suggestions", records.Suggestion, memory.suggestions),
    Series("dismissals", records.Dismissal, memory.dismissals),
    Series("schedules", records.Schedule, schedules.schedules),
    Series("memory_policies", records.MemoryPolicy, memory.memory_policies),
    Series("tool_policies", records.ToolPolicy, tools.tool_policies),
    Series("variables", records.Variable, tools.variables),
    Series("runs", records.Run, compartment.runs),
    Series("steps", records.Step, compartment.steps),
    Series("effects", records.Effect, compartment.ledger),
    Series("rulings", records.Ruling, tools.rulings),
    Series("approvals", records.Approval, tools.approvals),
    Series("spend", records.Charge, spend.spend),
    AUDIT,
)
