"""How each thing is put to a model. All but answers are JSON, so no text can leave its field."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from bulkhead.adapters.wording import clip
from bulkhead.gateway.base.timetable import local_time
from bulkhead.gateway.store.memories import Memory
from bulkhead.gateway.store.transcript import Kind, Line

_RECALLED_CHARACTERS = 1_200
_FRAMING_TOKENS = 4
IMAGE_TOKENS = 1_600


@dataclass(frozen=True, slots=True)
class Image:
    media_type: str
    content: bytes = field(repr=False)


@dataclass(frozen=True, slots=True)
class Entry:
    """One message of a prompt."""

    role: Literal["user", "data", "assistant", "tool"]
    """A `tool` entry is a call together with its result. Send `data` as you would `user`."""
    text: str
    tool: str = ""
    arguments: Mapping[str, Any] = field(default_factory=dict)
    images: tuple[Image, ...] = ()


def as_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def tokens(text: str) -> int:
    """An estimate that errs high: English has about four bytes to a token, and Chinese three."""
    return len(text.encode(errors="replace")) // 3 + _FRAMING_TOKENS


def cost(entry: Entry) -> int:
    call = tokens(entry.tool + as_json(entry.arguments)) if entry.tool else 0
    return tokens(entry.text) + call + len(entry.images) * IMAGE_TOKENS


def entry_of(line: Line) -> Entry:
    if line.kind is Kind.ANSWER:
        return Entry("assistant", line.text)
    if line.kind is Kind.TOOL:
        return Entry("tool", line.text, line.speaker, line.details["arguments"])
    sent = local_time(line.said_at, line.details.get("zone"))
    said = {"speaker": speaker_of(line), "sent": sent, "message": line.text}
    if line.details.get("scheduled"):
        said["scheduled"] = "They set this task earlier. It is due, so do it now."
    if attachments := line.details.get("attachments"):
        said["attachments"] = [
            {key: value for key, value in each.items() if key != "handle"} for each in attachments
        ]
    return Entry("user", as_json(said))


def start_of(text: str, allowance: int) -> str:
    """As much of it as that many tokens hold, once it is in JSON."""
    text = text[: max(allowance, 0) * 3]
    while text and tokens(as_json(text)) > allowance:
        text = text[: len(text) * 9 // 10]
    return text


def speaker_of(line: Line) -> Any:
    if line.kind is Kind.ANSWER:
        return "assistant"
    if line.kind is Kind.ASIDE:
        return {"assistant": line.speaker}
    return {"name": line.speaker, "id": line.person[:8], "staff": line.details.get("staff", False)}


def as_data(found: Memory | Line) -> dict[str, Any]:
    """Something recalled, with its source and date."""
    if isinstance(found, Line) and found.kind is Kind.FILE:
        date = f"{found.said_at:%Y-%m-%d}"
        return {
            "source": f"file {found.speaker}",
            "date": date,
            **found.details,
            "text": found.text,
        }
    if isinstance(found, Line):
        return {
            "source": "earlier message",
            "date": f"{found.said_at:%Y-%m-%d}",
            "speaker": speaker_of(found),
            "text": clip(found.text, _RECALLED_CHARACTERS),
        }
    return {
        "source": f"memory {found.id}",
        "date": f"{found.made_at:%Y-%m-%d}",
        "confirmed_by": {"name": found.approver, "id": found.approver_id[:8]},
        "about": found.subject,
        "confidence": found.confidence,
        "text": found.text,
    }


def data_entry(**sections: list[Any]) -> list[Entry]:
    """One entry with the sections that hold anything, or none."""
    filled = {name: items for name, items in sections.items() if items}
    return [Entry("data", as_json({"data": filled}))] if filled else []
