"""The messages of a prompt, and what each costs."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from bulkhead.gateway.db.queries.transcript import Kind, Line
from bulkhead.gateway.services.prompt.labels import message_text
from bulkhead.gateway.services.prompt.parts import Speakers
from bulkhead.gateway.services.prompt.quoting import labelled, without_template_tokens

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
    speaker: str = ""
    """For a `user` entry, the name that its writer chose."""
    message: str = ""
    """For a `user` entry, their words alone, with no label."""


def as_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def tokens(text: str) -> int:
    """An estimate that errs high: English has about four bytes to a token, and Chinese three."""
    return len(text.encode(errors="replace")) // 3 + _FRAMING_TOKENS


def cost(entry: Entry) -> int:
    call = tokens(entry.tool + as_json(entry.arguments)) if entry.tool else 0
    return tokens(entry.text) + call + len(entry.images) * IMAGE_TOKENS


def entry_of(line: Line, speakers: Speakers | None = None) -> Entry:
    """With no `speakers`, it is only good for measuring."""
    if line.kind is Kind.ANSWER:
        return Entry("assistant", without_template_tokens(line.text))
    if line.kind is Kind.TOOL:
        result = without_template_tokens(line.text)
        return Entry("tool", result, line.speaker, line.details["arguments"])
    text = message_text(line, speakers or Speakers())
    return Entry("user", text, speaker=line.speaker, message=line.text)


def start_of(text: str, allowance: int) -> str:
    """As much of it as that many tokens hold, once it is quoted."""
    text = text[: max(allowance, 0) * 3]
    while text and tokens(labelled("", text)) > allowance:
        text = text[: len(text) * 9 // 10]
    return text


def data_entry(sections: Iterable[str]) -> list[Entry]:
    """One entry with these sections, or none if there are none."""
    text = "\n\n".join(sections)
    return [Entry("data", text)] if text else []
