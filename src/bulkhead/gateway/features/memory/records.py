"""Memory in an archive."""

from bulkhead.gateway.db.record_values import (
    Count,
    Id,
    Number,
    PlaceKey,
    Record,
    Time,
)
from bulkhead.gateway.features.memory.queries import Confidence, Origin, Subject
from bulkhead.gateway.features.memory.suggestion_queries import Proposal


class _Fact(Record):
    id: Id
    subject: Subject
    text: str
    private_to: PlaceKey | None = None
    confidence: Confidence
    origin: Origin
    person: Id
    trace: Id | None = None
    evidence: Number | None = None
    made_at: Time


class Memory(_Fact):
    approver_id: Id
    approver: str
    superseded_by: Id | None = None
    expires_at: Time | None = None


class Suggestion(_Fact):
    kind: Proposal
    replaces: list[Id]


class Dismissal(Record):
    fingerprint: Id


class MemoryPolicy(Record):
    version: Count
    staff_only: bool
