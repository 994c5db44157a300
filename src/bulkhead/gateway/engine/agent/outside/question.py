"""The A2A message that a turn becomes. docs/how-to/own-agent.md describes its fields."""

from typing import Any

from a2a.types import AgentCard, Message, Part, Role

from bulkhead.gateway.engine.agent.protocol import Turn
from bulkhead.gateway.services.prompt.entries import Entry
from bulkhead.gateway.services.tool_servers.credentials import digest
from bulkhead.routing.scope import Scope


def question_of(scope: Scope, turn: Turn, card: AgentCard) -> Message:
    current = next(entry for entry in reversed(turn.entries) if entry.role == "user")
    images = [
        Part(raw=image.content, media_type=image.media_type)
        for image in current.images
        if _takes(card, image.media_type)
    ]
    message = Message(
        message_id=turn.id,
        context_id=turn.context_id,
        role=Role.ROLE_USER,
        parts=[Part(text=turn.text or current.text), *images],
    )
    speaker = {
        "id": digest(scope.compartment.id, scope.person)[:32],
        "name": current.speaker,
        "is_staff": scope.speaker_is_staff,
    }
    # Beside the parts, since an agent that takes only text may refuse any other part.
    message.metadata["bulkhead"] = {
        "speaker": speaker,
        "outsiders_read": scope.outsiders_read,
        "instructions": turn.instructions,
        "conversation": [_written(entry) for entry in turn.entries if entry.role != "tool"],
    }
    return message


def _takes(card: AgentCard, media_type: str) -> bool:
    modes = {*card.default_input_modes, *(m for skill in card.skills for m in skill.input_modes)}
    return not modes.isdisjoint({media_type, "image/*", "*/*"})


def _written(entry: Entry) -> dict[str, Any]:
    written = {"role": entry.role, "text": entry.text}
    return written | {"speaker": entry.speaker} if entry.speaker else written
