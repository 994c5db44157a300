"""How a message or a passage is put to a model: our label, and then its text, quoted."""

from collections.abc import Mapping
from typing import Any

from bulkhead.adapters.wording import clip
from bulkhead.gateway.base.timetable import local_time
from bulkhead.gateway.db.queries.transcript import Kind, Line, text_with_quotes
from bulkhead.gateway.services.prompt.parts import Part, Speakers
from bulkhead.gateway.services.prompt.quoting import in_quotes, labelled

_RECALLED_CHARACTERS = 1_200
_DIGESTED_CHARACTERS = 160
_SCHEDULED = "They set the next message as a task earlier. It is due, so do it now."


def message_text(line: Line, speakers: Speakers | None) -> str:
    """What came with the message goes first: models do best with the question at the end."""
    details = line.details
    sent = local_time(line.said_at, details.get("zone"))
    parts = [
        details.get("missing", ""),
        *(quote_text(each["origin"], each["text"]) for each in details.get("quotes", ())),
        *map(_attachment_text, details.get("attachments", ())),
        _SCHEDULED if details.get("scheduled") else "",
        labelled(f"Message from {_speaker(line, speakers)}, {sent}", line.text),
    ]
    return "\n\n".join(filter(None, parts))


def quote_text(origin: str, text: str) -> str:
    return labelled(f"Quoted with the next message, as {in_quotes(origin)}", text)


def recalled_text(found: Part | Line, speakers: Speakers | None = None) -> str:
    """With its source and date."""
    if not isinstance(found, Line):
        return found.as_text(speakers)
    date = f"{found.said_at:%Y-%m-%d}"
    if found.kind is Kind.FILE:
        where = ", ".join(f"{key} {value}" for key, value in found.details.items())
        return labelled(f"Passage of {in_quotes(found.speaker)} ({where}), {date}", found.text)
    label = f"Earlier message from {_speaker(found, speakers)}, {date}"
    return labelled(label, clip(text_with_quotes(found.text, found.details), _RECALLED_CHARACTERS))


def digested_text(line: Line, speakers: Speakers | None) -> str:
    label = f"Start of an older message from {_speaker(line, speakers)}"
    return labelled(label, clip(text_with_quotes(line.text, line.details), _DIGESTED_CHARACTERS))


def _speaker(line: Line, speakers: Speakers | None) -> str:
    if line.kind is Kind.ANSWER:
        return "you"
    if line.kind is Kind.ASIDE:
        return f"the assistant {in_quotes(line.speaker)}"
    if line.details.get("app"):
        return f"the app {in_quotes(line.speaker)}"
    standing = "staff" if line.details.get("staff") else "not staff"
    if speakers:
        standing = f"person {speakers.number(line.person)}, {standing}"
    return f"{in_quotes(line.speaker)} ({standing})"


def _attachment_text(attachment: Mapping[str, Any]) -> str:
    label = f"File {in_quotes(attachment['name'])}"
    if "file" in attachment:
        label += f" (file {attachment['file']})"
    label += ", attached to the next message"
    if "problem" in attachment:
        return labelled(f"{label}, could not be read", attachment["problem"])
    if "cut" in attachment:
        label += f", cut {attachment['cut']}"
    return labelled(label, attachment["text"]) if "text" in attachment else f"{label}."
