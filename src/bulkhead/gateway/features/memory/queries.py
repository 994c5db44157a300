"""Long-term memory: what a person has confirmed."""

import secrets
from collections.abc import Collection
from dataclasses import dataclass, field, fields
from datetime import datetime
from enum import StrEnum
from typing import Any

from pydantic import BaseModel
from sqlalchemy import Row, Select, bindparam, case

from bulkhead.gateway.db import walled
from bulkhead.gateway.db.handle import CompartmentTopic, now
from bulkhead.gateway.db.privacy import asked_from, is_readable
from bulkhead.gateway.db.queries.audit import Audit, AuditKind
from bulkhead.gateway.db.record_values import Count, Id
from bulkhead.gateway.db.search_index.entries import Entries, Entry, memory_entry
from bulkhead.gateway.db.search_index.rebuild import Batch
from bulkhead.gateway.db.walled import listed
from bulkhead.gateway.features.memory.tables import memories, memory_policies
from bulkhead.gateway.services.prompt.parts import Speakers
from bulkhead.gateway.services.prompt.quoting import in_quotes, labelled
from bulkhead.gateway.services.prompt.report import Dropped, Report
from bulkhead.routing.ids import PersonId
from bulkhead.routing.places import Place


class Subject(StrEnum):
    PERSON = "person"
    TEAM = "team"
    PROJECT = "project"
    WORKSPACE = "workspace"


class Confidence(StrEnum):
    EXPLICIT = "explicit"
    INFERRED = "inferred"
    LOW = "low"


class Origin(StrEnum):
    USER = "user"
    SYSTEM = "system"
    AGENT = "agent-suggested"
    IMPORTED = "imported"


_SURENESS = {Confidence.INFERRED: ", inferred", Confidence.LOW: ", uncertain"}


def short_id() -> str:
    """People type these, and they need be unique in one compartment only."""
    return secrets.token_hex(4)


@dataclass(frozen=True, slots=True, kw_only=True)
class Memory:
    id: str = field(default_factory=short_id)
    subject: Subject
    text: str
    private_to: Place | None
    confidence: Confidence
    origin: Origin
    person_id: PersonId
    """Who wrote it, or whose words it was drawn from."""
    approver_id: PersonId
    approver: str
    """Their display name at the time."""
    trace: str | None = None
    """The run that it came from."""
    evidence_id: int | None = None
    """The message that it came from, which may since have been deleted."""
    superseded_by: str | None = None
    expires_at: datetime | None = None
    made_at: datetime = field(default_factory=now)

    @property
    def expired(self) -> bool:
        return self.expires_at is not None and self.expires_at <= now()

    @property
    def key(self) -> str:
        return f"memory/{self.id}"

    @property
    def is_doubtful(self) -> bool:
        return self.confidence is Confidence.LOW

    def as_text(self, speakers: Speakers | None = None) -> str:
        who = in_quotes(self.approver)
        if speakers:
            who += f" (person {speakers.number(self.approver_id)})"
        about = f"about the {self.subject}{_SURENESS.get(self.confidence, '')}"
        label = f"Saved fact {about}, confirmed by {who} on {self.made_at:%Y-%m-%d}"
        return labelled(label, self.text)

    def note_used(self, report: Report) -> None:
        notes = report.notes(MemoryNotes)
        if self.id not in notes.memories:
            notes.memories.append(self.id)
        notes.dropped_memories.pop(self.id, None)

    def note_dropped(self, report: Report, why: Dropped) -> None:
        notes = report.notes(MemoryNotes)
        if self.id not in notes.memories:
            notes.dropped_memories[self.id] = why


class MemoryNotes(BaseModel):
    """Memory's part of a run's report."""

    policy_version: Count = 1
    memories: list[Id] = []
    dropped_memories: dict[Id, Dropped] = {}
    more_memories: bool = False
    """Whether there were more than a turn reads."""


@dataclass(frozen=True, slots=True)
class MemoryPolicy:
    version: int = 1
    staff_only: bool = False
    """Whether only staff may add to, change or remove the compartment's memories."""


_READABLE = walled.select(memories).where(is_readable(memories.c.private_to))
_NEWEST_FIRST = (memories.c.made_at.desc(), memories.c.id)
_SUREST_FIRST = case(
    (memories.c.expires_at <= bindparam("now"), 3),
    (memories.c.confidence == Confidence.LOW, 2),
    (memories.c.confidence == Confidence.INFERRED, 1),
    else_=0,
)
_CURRENT = _READABLE.where(memories.c.superseded_by.is_(None)).limit(bindparam("most"))
_NEWEST = _CURRENT.order_by(*_NEWEST_FIRST)
_FOREMOST = _CURRENT.order_by(_SUREST_FIRST, *_NEWEST_FIRST)
_BY_ID = _READABLE.where(memories.c.id.in_(listed("ids"))).order_by(*_NEWEST_FIRST)
_POLICY = walled.select(memory_policies).order_by(memory_policies.c.version.desc()).limit(1)


class Memories(CompartmentTopic):
    """`inside` is a scope's: the private places whose entries may be read."""

    def add(self, memory: Memory) -> None:
        values = {column.name: getattr(memory, column.name) for column in fields(memory)}
        values["private_to"] = memory.private_to and str(memory.private_to)
        self._db.insert(memories, **values)
        if memory.superseded_by is None:
            entry = Entry.of_memory(memory.id, memory.text, values["private_to"], memory.expires_at)
            Entries(self._db).add([entry])

    def current(self, inside: Collection[Place], *, limit: int) -> list[Memory]:
        """The newest that no correction has superseded, expired ones included."""
        return self._read(_NEWEST, inside, most=limit)

    def foremost(self, inside: Collection[Place], *, limit: int) -> list[Memory]:
        """As `current`, by their claim on a prompt: the surest first, and expired ones last."""
        return self._read(_FOREMOST, inside, most=limit, now=now())

    def by_id(self, inside: Collection[Place], ids: Collection[str]) -> list[Memory]:
        return self._read(_BY_ID, inside, ids=list(ids)) if ids else []

    def history(self, inside: Collection[Place], memory: str) -> list[Memory]:
        """Every entry that this one has superseded, directly or not, the newest first."""
        return self.by_id(inside, self._earlier(memory))

    def supersede(self, old: Collection[str], by: str) -> bool:
        """False if somebody else has just corrected or forgotten one of them."""
        statement = self._db.update(memories).values(superseded_by=by)
        statement = statement.where(memories.c.id.in_(old), memories.c.superseded_by.is_(None))
        changed = self._db.run(statement).rowcount
        Entries(self._db).drop([memory_entry(memory) for memory in old])
        return changed == len(old)

    def forget(self, memory: str) -> None:
        """Its history goes with it, and so does everything that the index holds of them."""
        doomed = [memory, *self._earlier(memory)]
        self._db.run(self._db.delete(memories).where(memories.c.id.in_(doomed)))

    def texts(self, ids: Collection[str]) -> dict[str, str]:
        query = self._db.select(memories, memories.c.id, memories.c.text)
        return {row.id: row.text for row in self._db.run(query.where(memories.c.id.in_(ids)))}

    def reindex(self, after: str, limit: int) -> Batch[str]:
        """It locks them, so that a correction made meanwhile is not indexed over."""
        query = self._db.select(memories).where(memories.c.id > after).order_by(memories.c.id)
        rows = self._db.run(query.limit(limit).with_for_update(key_share=True)).all()
        entries = [
            Entry.of_memory(row.id, row.text, row.private_to, row.expires_at)
            for row in rows
            if row.superseded_by is None
        ]
        Entries(self._db).drop([memory_entry(row.id) for row in rows])
        Entries(self._db).add(entries)
        return Batch(len(entries), rows[-1].id if len(rows) == limit else None)

    def policy(self) -> MemoryPolicy:
        row = self._db.run(_POLICY).first()
        return MemoryPolicy(row.version, row.staff_only) if row else MemoryPolicy()

    def set_policy(self, *, staff_only: bool) -> MemoryPolicy:
        policy = MemoryPolicy(self.policy().version + 1, staff_only)
        self._db.insert(memory_policies, version=policy.version, staff_only=staff_only)
        Audit(self._db).record(AuditKind.ADMIN, "memory_policy.save", staff_only=staff_only)
        return policy

    def _earlier(self, memory: str) -> list[str]:
        found: list[str] = []
        generation = [memory]
        while generation:
            query = self._db.select(memories, memories.c.id)
            query = query.where(memories.c.superseded_by.in_(generation))
            generation = list(self._db.run(query).scalars())
            found += generation
        return found

    def _read(
        self, query: Select[Any], inside: Collection[Place], **parameters: Any
    ) -> list[Memory]:
        return [_memory(row) for row in self._db.run(query, parameters | asked_from(inside))]


def _memory(row: Row[Any]) -> Memory:
    values = {column.name: getattr(row, column.name) for column in fields(Memory)}
    typed: dict[str, Any] = {
        "subject": Subject(row.subject),
        "confidence": Confidence(row.confidence),
        "origin": Origin(row.origin),
        "private_to": row.private_to and Place.parse(row.private_to),
    }
    return Memory(**values | typed)
