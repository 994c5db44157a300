"""What consolidation reads: one compartment's new conversation, and its memories."""

from dataclasses import dataclass, field

from bulkhead.adapters.wording import counted
from bulkhead.gateway.base import limits
from bulkhead.gateway.db.queries.sessions import Session
from bulkhead.gateway.db.queries.transcript import Kind, Line
from bulkhead.gateway.db.stores import CompartmentStore
from bulkhead.gateway.features.memory.queries import Memories, Memory
from bulkhead.gateway.services.prompt.entries import tokens
from bulkhead.gateway.services.prompt.labels import recalled_text
from bulkhead.routing.places import Place

_LINES_OF_A_SESSION = 80
_MEMORIES_READ = 300
_MEMORY_SHARE = 0.4


@dataclass(slots=True)
class Digest:
    private_to: Place | None
    memories: list[Memory] = field(default_factory=list)
    conversations: list[tuple[Session, list[Line]]] = field(default_factory=list)
    omitted: int = 0
    """This compartment's sessions that have news and did not fit."""

    @property
    def lines(self) -> dict[int, Line]:
        return {line.id: line for _, lines in self.conversations for line in lines}

    @property
    def header(self) -> str:
        covered = len(self.conversations)
        where = "one private place" if self.private_to else "the places that are not private"
        return (
            f"This covers {covered} of {counted(covered + self.omitted, 'conversation')} with new "
            f"messages in {where} of one compartment, each by its latest messages, and the newest "
            f"{counted(len(self.memories), 'memory', 'memories')} kept there. Whatever is missing "
            "here may still be true."
        )

    def as_prompt(self) -> str:
        sections = [self.header, *map(_with_id, self.memories)]
        for _, lines in self.conversations:
            if lines:
                sections += ["A conversation begins.", *map(_with_id, lines)]
        return "\n\n".join(sections)


def read_digest(store: CompartmentStore, private_to: Place | None, budget: int) -> Digest:
    digest = Digest(private_to)
    room = int(budget * _MEMORY_SHARE)
    for memory in Memories(store).current([private_to] if private_to else [], limit=_MEMORIES_READ):
        if memory.private_to == private_to and not memory.expired and _cost(memory) <= room:
            room -= _cost(memory)
            digest.memories.append(memory)

    room = budget - sum(map(_cost, digest.memories))
    waiting = store.sessions.unconsolidated(private_to)
    for session in waiting[: limits.SESSIONS_CONSOLIDATED]:
        lines = _new_lines(store, session, private_to)
        if digest.conversations and sum(map(_cost, lines)) > room:
            break
        while lines and sum(map(_cost, lines)) > room:
            del lines[0]
        room -= sum(map(_cost, lines))
        digest.conversations.append((session, lines))
    digest.omitted = len(waiting) - len(digest.conversations)
    return digest


def _new_lines(store: CompartmentStore, session: Session, private_to: Place | None) -> list[Line]:
    lines = store.transcript.recent(
        session, through_turn=session.last_turn, limit=_LINES_OF_A_SESSION
    )
    return [
        line
        for line in lines
        if line.turn > session.consolidated_turn
        and line.kind is not Kind.TOOL
        and line.private_to in (None, private_to)
    ]


def _with_id(found: Memory | Line) -> str:
    return f"Id {found.id}. {recalled_text(found)}"


def _cost(found: Memory | Line) -> int:
    return tokens(_with_id(found))
