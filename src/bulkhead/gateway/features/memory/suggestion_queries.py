"""What the agent or consolidation would like remembered. No prompt is built from these."""

import hashlib
import json
from collections.abc import Collection
from dataclasses import dataclass, field, fields
from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import Row, Select, bindparam

from bulkhead.gateway.db import walled
from bulkhead.gateway.db.handle import CompartmentHandle, CompartmentTopic, now
from bulkhead.gateway.db.privacy import asked_from, is_readable
from bulkhead.gateway.features.memory.queries import Confidence, Origin, Subject, short_id
from bulkhead.gateway.features.memory.tables import dismissals, suggestions
from bulkhead.routing.ids import PersonId
from bulkhead.routing.places import Place


class Proposal(StrEnum):
    NEW = "new"
    MERGE = "merge"
    CONTRADICTION = "contradiction"
    STALE = "stale"


def gist(text: str) -> str:
    """The same for texts that differ only in case, spacing or closing punctuation."""
    return " ".join(text.casefold().split()).rstrip(".!。！ ")


@dataclass(frozen=True, slots=True, kw_only=True)
class Suggestion:
    id: str = field(default_factory=short_id)
    kind: Proposal = Proposal.NEW
    subject: Subject
    text: str
    """What would be remembered or, for stale entries, why they should go."""
    replaces: tuple[str, ...] = ()
    private_to: Place | None
    confidence: Confidence
    origin: Origin
    person_id: PersonId
    trace: str | None
    evidence_id: int | None
    made_at: datetime = field(default_factory=now)

    @property
    def fingerprint(self) -> str:
        """Lets a dismissal be kept without its text."""
        return self.fingerprint_in(self.private_to)

    def fingerprint_in(self, private_to: Place | None) -> str:
        """A fact is known by its text. A tidy-up is known by its memories, however it is worded."""
        states_a_fact = self.kind in (Proposal.NEW, Proposal.CONTRADICTION)
        what = [gist(self.text)] if states_a_fact else [self.kind, sorted(self.replaces)]
        return hashlib.sha256(json.dumps([str(private_to), *what]).encode()).hexdigest()


_WAITING = (
    walled.select(suggestions)
    .where(is_readable(suggestions.c.private_to))
    .order_by(suggestions.c.made_at, suggestions.c.id)
)
_OF_RUN = _WAITING.where(suggestions.c.trace == bindparam("trace"))


class Suggestions(CompartmentTopic):
    def add(self, suggestion: Suggestion) -> None:
        values = {column.name: getattr(suggestion, column.name) for column in fields(suggestion)}
        values["private_to"] = suggestion.private_to and str(suggestion.private_to)
        self._db.insert(suggestions, **values)

    def waiting(self, inside: Collection[Place]) -> list[Suggestion]:
        """The oldest first."""
        return self._read(_WAITING, inside)

    def get(self, inside: Collection[Place], suggestion: str) -> Suggestion | None:
        return next(iter(self._read(_WAITING.where(suggestions.c.id == suggestion), inside)), None)

    def of_run(self, inside: Collection[Place], trace: str) -> list[Suggestion]:
        return self._read(_OF_RUN, inside, trace=trace)

    def take(self, suggestion: str) -> bool:
        """Remove it. False if somebody else just did."""
        return self._db.remove(suggestions, id=suggestion)

    def withdraw_about(self, memories: Collection[str]) -> None:
        """Remove those that would replace any of these, since they may quote them."""
        query = self._db.select(suggestions, suggestions.c.id, suggestions.c.replaces)
        for row in self._db.run(query).all():
            if set(row.replaces) & set(memories):
                self.take(row.id)

    def withdraw_saying(self, text: str, private_to: Place | None) -> None:
        """Remove those that offer this text as new to people who would read it already."""
        query = self._db.select(suggestions).where(suggestions.c.kind == Proposal.NEW)
        for other in map(_suggestion, self._db.run(query).all()):
            if private_to in (None, other.private_to) and gist(other.text) == gist(text):
                self.take(other.id)

    def note_dismissal(self, suggestion: Suggestion) -> None:
        self._db.insert_if_new(dismissals, fingerprint=suggestion.fingerprint)

    def was_dismissed(self, inside: Collection[Place], suggestion: Suggestion) -> bool:
        """A dismissal in a private place counts only there. Any other counts everywhere."""
        fingerprints = [suggestion.fingerprint_in(place) for place in (None, *inside)]
        query = self._db.select(dismissals).where(dismissals.c.fingerprint.in_(fingerprints))
        return self._db.run(query).first() is not None

    def _read(
        self, query: Select[Any], inside: Collection[Place], **parameters: Any
    ) -> list[Suggestion]:
        return [_suggestion(row) for row in self._db.run(query, parameters | asked_from(inside))]


def withdraw_about(db: CompartmentHandle, memories: Collection[str]) -> None:
    Suggestions(db).withdraw_about(memories)


def _suggestion(row: Row[Any]) -> Suggestion:
    values = {column.name: getattr(row, column.name) for column in fields(Suggestion)}
    typed: dict[str, Any] = {
        "kind": Proposal(row.kind),
        "subject": Subject(row.subject),
        "replaces": tuple(row.replaces),
        "confidence": Confidence(row.confidence),
        "origin": Origin(row.origin),
        "private_to": row.private_to and Place.parse(row.private_to),
    }
    return Suggestion(**values | typed)
