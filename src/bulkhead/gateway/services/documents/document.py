"""A file that has been read."""

from dataclasses import dataclass

from bulkhead.adapters.wording import clip

_NAME_CHARACTERS = 200


@dataclass(frozen=True, slots=True)
class Document:
    media_type: str
    content: bytes
    text: str
    """Empty for an image."""


class Unreadable(Exception):
    """Its text names the cause, and ends a sentence."""


def label(name: str) -> str:
    return clip("".join(c if c.isprintable() else " " for c in name), _NAME_CHARACTERS) or "file"
