"""What went into a prompt and what did not, by id. The run keeps it, and `why` shows it."""

from enum import StrEnum
from typing import Any, TypeVar, cast

from pydantic import (
    BaseModel,
    ConfigDict,
    PrivateAttr,
    SerializerFunctionWrapHandler,
    model_serializer,
)

from bulkhead.gateway.db.queries.transcript import Line
from bulkhead.gateway.services.prompt.parts import Part

Notes = TypeVar("Notes", bound=BaseModel)


class Dropped(StrEnum):
    EXPIRED = "expired"
    NO_ROOM = "no room in the budget"


class Report(BaseModel):
    """Each source of context has notes of its own, whose fields are stored beside these."""

    model_config = ConfigDict(extra="allow")

    budget: int
    tokens: int = 0
    profile_version: int
    recent: int = 0
    """How many exchanges went in whole."""
    digested: int = 0
    older_left_out: bool = False
    searched_tokens: int = 0
    """What the turn's own searches added to the prompt."""
    failures: list[str] = []
    messages: list[int] = []
    dropped_messages: list[int] = []

    _notes: dict[type[BaseModel], BaseModel] = PrivateAttr(default={})

    def notes(self, kind: type[Notes]) -> Notes:
        """One source's notes, to read or to change."""
        if kind not in self._notes:
            self._notes[kind] = kind.model_validate(self.model_extra)
        return cast(Notes, self._notes[kind])

    def start_notes(self, notes: BaseModel) -> None:
        self._notes[type(notes)] = notes.model_copy(deep=True)

    def note_used(self, found: Part | Line) -> None:
        if isinstance(found, Line):
            self.messages = list(dict.fromkeys([*self.messages, found.id]))
            self.dropped_messages = [line for line in self.dropped_messages if line != found.id]
        else:
            found.note_used(self)

    def note_dropped(self, found: Part | Line, why: Dropped) -> None:
        if not isinstance(found, Line):
            found.note_dropped(self, why)
        elif found.id not in (*self.messages, *self.dropped_messages):
            self.dropped_messages.append(found.id)

    @model_serializer(mode="wrap")
    def _with_notes(self, serialize: SerializerFunctionWrapHandler) -> dict[str, Any]:
        stored: dict[str, Any] = serialize(self)
        for notes in self._notes.values():
            stored |= notes.model_dump(mode="json")
        return stored
