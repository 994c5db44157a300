"""The parts of an archive that are for people: transcripts, and names for files."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from bulkhead.gateway.db.records import Message
from bulkhead.routing.places import Place

README = """\
This is an export from Bulkhead. Each compartment has a folder under teams/ or personal/.

transcripts/   The conversations, a text file for each channel. Times are in UTC.
files/         The files that were attached, or that the assistant wrote.
*.jsonl        The same and more as data, with one JSON object on each line. What the assistant
               was told to remember is in memories.jsonl.

It holds none of the secrets that were set. `bulkhead import archive` loads it.
"""

_UNFIT_FOR_A_NAME = re.compile(r'[\x00-\x1f\x7f<>:"/\\|?*]')
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)
_NAME_BYTES = 200
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def file_name(wish: str) -> str:
    """As near as is a plain name on every system. Its end stays, for the extension."""
    name = _UNFIT_FOR_A_NAME.sub("_", wish).encode()[-_NAME_BYTES:].decode(errors="ignore")
    name = name.strip(" .") or "file"
    return f"_{name}" if _WINDOWS_DEVICE.match(name) else name


def transcripts(said: Iterable[tuple[str, Message]]) -> Iterator[tuple[str, Iterator[str]]]:
    """A file's name and lines for each channel."""
    for channel, messages in groupby(said, key=lambda each: Place.parse(each[0]).without_thread):
        yield f"{file_name(str(channel))}.txt", _transcript(messages)


def _transcript(said: Iterable[tuple[str, Message]]) -> Iterator[str]:
    for place, messages in groupby(said, key=lambda each: each[0]):
        yield f"== {place} ==\n"
        for _, message in messages:
            yield _CONTROL.sub(" ", _entry(message))


def _entry(message: Message) -> str:
    role = {"answer": " (assistant)", "tool": " (tool)"}.get(message.kind, "")
    speaker = " ".join(message.speaker.split())
    attached = "".join(f"\n[attached: {each.name}]" for each in message.details.attachments or ())
    quoted = "".join(f"\n[{each.origin}]\n{each.text}" for each in message.details.quotes or ())
    # Indented, so that nobody's words can pass for another's entry.
    body = "".join(f"    {line}\n" for line in f"{message.text}{quoted}{attached}".splitlines())
    return f"{message.said_at:%Y-%m-%d %H:%M:%S}  {speaker}{role}\n{body}"
