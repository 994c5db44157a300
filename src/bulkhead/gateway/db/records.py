"""The core tables in an archive."""

from typing import Any, Literal

from bulkhead.gateway.db.queries.approvals import Verdict
from bulkhead.gateway.db.queries.ledger import Effect
from bulkhead.gateway.db.queries.runs import Status
from bulkhead.gateway.db.record_values import (
    Count,
    Id,
    Label,
    Number,
    PlaceKey,
    Record,
    Time,
)
from bulkhead.routing.policy import Right, Source


class Session(Record):
    id: Id
    conversation: PlaceKey
    epoch: Count
    private_to: PlaceKey | None = None
    last_turn: Number
    consolidated_turn: Number
    reset_after_turn: Number
    reset_at: Time | None = None


class Attachment(Record):
    name: str
    id: str | None = None
    file: Id | None = None
    problem: str | None = None


class Quote(Record):
    origin: str
    text: str


class Details(Record):
    staff: bool | None = None
    zone: Label | None = None
    scheduled: bool | None = None
    attachments: list[Attachment] | None = None
    quotes: list[Quote] | None = None
    missing: str | None = None
    app: bool | None = None
    replies_to: str | None = None
    thread_under: str | None = None
    arguments: dict[str, Any] | None = None


class Message(Record):
    id: Number
    session: Id
    turn: Number
    kind: Literal["said", "heard", "answer", "tool"]
    person: Id
    speaker: str
    text: str
    details: Details
    source_key: Label | None = None
    private_to: PlaceKey | None = None
    said_at: Time


class ToolPolicy(Record):
    version: Count
    rules: dict[Label, Right]
    made_by: Label
    made_at: Time


class Variable(Record):
    name: Label
    value: str
    set_by: Label
    set_at: Time


class Report(Record):
    """An archive adds the notes of each source of context."""

    budget: Count
    tokens: Count
    profile_version: Count
    recent: Count
    digested: Count
    older_left_out: bool
    searched_tokens: Count
    failures: list[Label]
    messages: list[Number]
    dropped_messages: list[Number]


class Run(Record):
    id: Id
    session: Id
    turn: Number
    parent: Id | None = None
    person: Id
    profile: Id
    profile_version: Count
    status: Status
    report: Report | None = None
    started_at: Time
    ended_at: Time | None = None


class Step(Record):
    run: Id
    kind: Literal["model", "tool"]
    name: Label
    outcome: Label
    input_tokens: Count
    output_tokens: Count
    ended_at: Time


class LedgerEntry(Record):
    run: Id
    name: Label
    state: Effect
    intended_at: Time
    settled_at: Time | None = None
    hash_before: Label | None = None
    hash_after: Label | None = None


class Ruling(Record):
    run: Id
    tool: Label
    verdict: Right
    source: Source
    profile: Label
    rule: Label
    version: Count
    made_at: Time


class Approval(Record):
    id: Id
    run: Id
    session: Id
    turn: Number
    position: Count
    person: Id
    tool: Label
    asker_is_staff: bool
    approvers: list[Label]
    needs_admin: bool
    state: Verdict
    decided_by: Label | None = None
    expires_at: Time

    def on_import(self) -> dict[str, Any]:
        state = Verdict.WITHDRAWN if self.state is Verdict.PENDING else self.state
        return {"state": state, "carried_out": True, "arguments": {}, "question": ""}


class Charge(Record):
    trace: Label
    person: Id | None = None
    model: Label
    month: Label
    input_tokens: Number
    output_tokens: Number
    micros: Number | None = None
    made_at: Time


class AuditEntry(Record):
    at: Time
    kind: Label
    action: Label
    actor: Label
    place: Label | None = None
    trace: Label | None = None
