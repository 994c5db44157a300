"""A file that has been read."""

from dataclasses import dataclass

from bulkhead.adapters.wording import clip

PLAIN = "text/plain"
MARKDOWN = "text/markdown"
CSV = "text/csv"

_NAME_CHARACTERS = 200


@dataclass(frozen=True, slots=True)
class Document:
    media_type: str
    content: bytes
    text: str
    """Markdown, or a text file as it was written. Empty for an image, or an unknown kind."""
    title: str = ""
    """Its own, or else its file's name."""


class Unreadable(Exception):
    """Its text names the cause, and ends a sentence."""


class TooLong(Unreadable):
    def __init__(self, without_text: Document, most_characters: int) -> None:
        super().__init__(f"it has more than {most_characters:,} characters of text")
        self.without_text = without_text


def label(name: str) -> str:
    return clip("".join(c if c.isprintable() else " " for c in name), _NAME_CHARACTERS) or "file"
