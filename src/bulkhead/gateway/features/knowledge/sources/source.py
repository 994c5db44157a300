"""What every kind of source does."""

import mimetypes
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Protocol

from bulkhead.gateway.base import limits
from bulkhead.gateway.services.documents.document import Unreadable

_NEVER_DOCUMENTS = ("image", "audio", "video", "font")


class SourceDown(Exception):
    """Nothing can be said of its documents. The text gives the cause, and ends a sentence."""


class Gone(Exception):
    """The source lists this document, and says that it no longer has it."""


@dataclass(frozen=True, slots=True)
class Listed:
    name: str
    """Its path in the folder or the repository, or its address."""
    stamp: str
    """It changes when the document does. Empty if the source cannot tell without a fetch."""
    link: str | None = None


@dataclass(frozen=True, slots=True)
class Fetched:
    file_name: str
    """Its ending says what kind of file it is."""
    content: bytes
    stamp: str


class Source(Protocol):
    async def list(self, known: Mapping[str, str]) -> Sequence[Listed]:
        """All that it has. `known` holds the stamps of the last sync. Raises `SourceDown`."""

    async def fetch(self, listed: Listed, known_stamp: str) -> Fetched | None:
        """`None` if it has not changed. Raises `Unreadable`, `Gone` or `SourceDown`."""


def may_be_a_document(path: str) -> bool:
    """Hidden files, Office's lock files and pictures are passed over without a word."""
    parts = PurePosixPath(path).parts
    kind = mimetypes.guess_type(f"file{PurePosixPath(path).suffix}")[0] or ""
    is_hidden = any(part.startswith((".", "~$")) for part in parts)
    return not is_hidden and kind.partition("/")[0] not in _NEVER_DOCUMENTS


def check_size(size: int) -> None:
    if size > limits.DOCUMENT_BYTES:
        raise Unreadable(f"it is larger than {limits.DOCUMENT_BYTES / 1e6:g} MB")


def printable(name: str) -> str:
    """A file's name may hold any bytes. Two names that differ still do."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in name)
