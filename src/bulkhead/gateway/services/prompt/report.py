"""What went into a prompt and what did not, by id. The run keeps it, and `why` shows it."""

from enum import StrEnum

from pydantic import BaseModel

from bulkhead.gateway.db.queries.transcript import Line
from bulkhead.gateway.features.memory.queries import Memory


class Dropped(StrEnum):
    EXPIRED = "expired"
    NO_ROOM = "no room in the budget"


class Report(BaseModel):
    budget: int
    tokens: int = 0
    profile_version: int
    policy_version: int
    recent: int = 0
    """How many exchanges went in whole."""
    digested: int = 0
    older_left_out: bool = False
    more_memories: bool = False
    """Whether there were more than a turn reads."""
    searched_tokens: int = 0
    """What the turn's own searches added to the prompt."""
    failures: list[str] = []
    memories: list[str] = []
    messages: list[int] = []
    blocks: dict[str, int] = {}
    """The version of each, by label."""
    dropped_blocks: list[str] = []
    dropped_memories: dict[str, Dropped] = {}
    dropped_messages: list[int] = []

    def note_used(self, found: Memory | Line) -> None:
        if isinstance(found, Line):
            self.messages = list(dict.fromkeys([*self.messages, found.id]))
            self.dropped_messages = [line for line in self.dropped_messages if line != found.id]
        else:
            self.memories = list(dict.fromkeys([*self.memories, found.id]))
            self.dropped_memories.pop(found.id, None)

    def note_dropped(self, found: Memory | Line, why: Dropped) -> None:
        if isinstance(found, Line):
            if found.id not in (*self.messages, *self.dropped_messages):
                self.dropped_messages.append(found.id)
        elif found.id not in self.memories:
            self.dropped_memories[found.id] = why
