"""How a suggestion is made, and how a person's decision turns it into memory or into nothing."""

from collections.abc import Sequence
from datetime import datetime
from enum import StrEnum
from typing import Protocol

from bulkhead.gateway.base import limits
from bulkhead.gateway.db.stores import CompartmentStore
from bulkhead.gateway.features.memory.queries import Memories, Memory
from bulkhead.gateway.features.memory.suggestion_queries import (
    Proposal,
    Suggestion,
    Suggestions,
    gist,
)
from bulkhead.routing.ids import PersonId
from bulkhead.routing.places import Place
from bulkhead.routing.scope import Scope

_MEMORIES_COMPARED = 1_000


class Outcome(StrEnum):
    """Each as the model is told it."""

    OFFERED = "It will be offered to a person. It is not remembered unless they save it."
    KNOWN = "That is remembered already."
    WAITING = "That is already waiting for a person's decision."
    DISMISSED = "A person has dismissed that before. Do not suggest it again."
    TOO_MANY = "Too many suggestions are waiting for review, so this one was not kept."


class Overtaken(Exception):
    """Somebody else changed the same memory at the same moment."""


class Standpoint(Protocol):
    """A person, and the private places whose content they are shown. A `Scope` is one."""

    @property
    def person(self) -> PersonId: ...

    @property
    def inside(self) -> tuple[Place, ...]: ...


def suggest(store: CompartmentStore, scope: Scope, suggestion: Suggestion) -> Outcome:
    if Suggestions(store).was_dismissed(scope.inside, suggestion):
        return Outcome.DISMISSED
    waiting = Suggestions(store).waiting(scope.inside)
    if any(_covers(other, suggestion) for other in waiting):
        return Outcome.WAITING
    if suggestion.kind is Proposal.NEW and known_as(store, scope, suggestion.text):
        return Outcome.KNOWN
    if len(waiting) >= limits.WAITING_SUGGESTIONS:
        return Outcome.TOO_MANY
    Suggestions(store).add(suggestion)
    return Outcome.OFFERED


def _covers(waiting: Suggestion, new: Suggestion) -> bool:
    same = waiting.fingerprint == new.fingerprint_in(waiting.private_to)
    return same and set(new.replaces) <= set(waiting.replaces)


def known_as(store: CompartmentStore, scope: Standpoint, text: str) -> Memory | None:
    memories = Memories(store).current(scope.inside, limit=_MEMORIES_COMPARED)
    wanted = gist(text)
    return next((m for m in memories if gist(m.text) == wanted and not m.expired), None)


def may_write(store: CompartmentStore, scope: Scope) -> bool:
    return scope.speaker_is_staff or not Memories(store).policy().staff_only


def may_decide(store: CompartmentStore, scope: Scope) -> bool:
    """Whether this person may see and settle suggestions here."""
    return scope.speaker_is_staff or (not scope.outsiders_read and may_write(store, scope))


def expiry_of(suggestion: Suggestion, replaced: Sequence[Memory]) -> datetime | None:
    """Merging facts that all expire must not make a lasting one."""
    ends = [memory.expires_at for memory in replaced if memory.expires_at]
    all_end = suggestion.kind is Proposal.MERGE and len(ends) == len(replaced)
    return max(ends, default=None) if all_end else None


def save(
    store: CompartmentStore, scope: Standpoint, suggestion: Suggestion, approver: str
) -> Memory | None:
    """The memory that now holds its text, unless it was to forget some. Raises `Overtaken`.

    Call once `Suggestions.take` has said that the decision is this person's.
    """
    if suggestion.kind is Proposal.STALE:
        for stale in suggestion.replaces:
            forget(store, stale)
        return None
    twin = known_as(store, scope, suggestion.text)
    if twin and twin.private_to == suggestion.private_to and twin.id not in suggestion.replaces:
        _retire(store, suggestion.replaces, twin)
        return twin
    memory = Memory(
        subject=suggestion.subject,
        text=suggestion.text,
        private_to=suggestion.private_to,
        confidence=suggestion.confidence,
        origin=suggestion.origin,
        person_id=suggestion.person_id,
        approver_id=scope.person,
        approver=approver,
        trace=suggestion.trace,
        evidence_id=suggestion.evidence_id,
        expires_at=expiry_of(suggestion, Memories(store).by_id(scope.inside, suggestion.replaces)),
    )
    correct(store, suggestion.replaces, memory)
    return memory


def correct(store: CompartmentStore, old: tuple[str, ...], new: Memory) -> None:
    """Add `new`, in place of the `old` ones if there are any. Raises `Overtaken`."""
    Memories(store).add(new)
    Suggestions(store).withdraw_saying(new.text, new.private_to)
    _retire(store, old, new)


def _retire(store: CompartmentStore, old: tuple[str, ...], successor: Memory) -> None:
    if old:
        if not Memories(store).supersede(old, successor.id):
            raise Overtaken
        Suggestions(store).withdraw_about(old)


def forget(store: CompartmentStore, memory: str) -> None:
    Memories(store).forget(memory)
    Suggestions(store).withdraw_about([memory])
