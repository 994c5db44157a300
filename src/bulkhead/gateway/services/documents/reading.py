"""Tells what a file is, and reads its text."""

import asyncio
import mimetypes
import os
import site
import sys
from dataclasses import replace
from pathlib import Path, PurePath

import filetype
import webencodings

from bulkhead.gateway.base import limits
from bulkhead.gateway.services.confinement.own_files import own_files
from bulkhead.gateway.services.confinement.permits import CannotConfine, Permit
from bulkhead.gateway.services.confinement.starting import run
from bulkhead.gateway.services.documents import pdf
from bulkhead.gateway.services.documents.document import (
    CSV,
    MARKDOWN,
    PLAIN,
    Document,
    Unreadable,
    label,
)

_PDF = "application/pdf"
_IMAGES = ("image/png", "image/jpeg", "image/gif", "image/webp")
_TEXT_KINDS = {".md": MARKDOWN, ".markdown": MARKDOWN, ".csv": CSV, ".tsv": CSV}
_PDF_SECONDS = 30
_READER_MEMORY_BYTES = 1 << 30
_UNSUPPORTED = "it is not text, CSV, PDF, or a PNG, JPEG, GIF or WebP image"
_SAVE_AGAIN = "If it is text, save it as UTF-8 (in Excel, as “CSV UTF-8”) and send it again"


async def read_document(
    name: str, content: bytes, *, most_characters: int = limits.FILE_CHARACTERS
) -> Document:
    """Raises `Unreadable`. Calls may be made side by side."""
    document = await _read(name, content, most_characters)
    if len(document.text) > most_characters:
        raise Unreadable(f"it has more than {most_characters:,} characters of text")
    return replace(document, title=label(document.title or PurePath(name).name))


async def _read(name: str, content: bytes, most_characters: int) -> Document:
    if not content:
        raise Unreadable("it is empty")
    claimed = mimetypes.guess_type(f"file.{name.rpartition('.')[2]}")[0] or ""
    # Signatures are short, and a table may well begin with "GIFT" or "BMI".
    found = None if claimed.startswith("text/") else filetype.guess_mime(content)
    if found in _IMAGES:
        if len(content) > limits.IMAGE_BYTES:
            raise Unreadable(f"an image may have {limits.IMAGE_BYTES / 1e6:g} MB at most")
        return Document(found, content, "")
    if found == _PDF:
        return _with_text(_PDF, content, await _pdf_text(content, most_characters))
    if found:
        raise Unreadable(_UNSUPPORTED)
    if claimed in (_PDF, *_IMAGES):
        raise Unreadable("it is damaged, or is not what its name says")
    return _with_text(
        _TEXT_KINDS.get(PurePath(name).suffix.lower(), PLAIN), content, _decoded(content)
    )


def _decoded(content: bytes) -> str:
    """UTF-8, or what a byte-order mark says. Nothing in a file names any other encoding."""
    try:
        text: str = webencodings.decode(content, "utf-8", errors="strict")[0]
    except UnicodeDecodeError:
        raise Unreadable(f"it is not UTF-8 text, a PDF or an image. {_SAVE_AGAIN}") from None
    if "\0" in text:
        raise Unreadable(f"it contains NUL bytes, which plain text does not. {_SAVE_AGAIN}")
    return text


def _with_text(media_type: str, content: bytes, text: str) -> Document:
    return Document(media_type, content, text.replace("\r\n", "\n"))


async def _pdf_text(content: bytes, most_characters: int) -> str:
    command = [sys.executable, "-P", pdf.__file__, str(most_characters)]
    try:
        permit = await asyncio.to_thread(_reader_permit, command)
        reader = await run(command, permit, seconds=_PDF_SECONDS, given=content)
    except TimeoutError:
        raise Unreadable("the PDF took too long to read") from None
    except CannotConfine as problem:
        raise Unreadable(f"PDFs are read by a confined program, and {problem}") from None
    if reader.status == pdf.LOCKED:
        raise Unreadable("the PDF needs a password")
    if reader.status:
        raise Unreadable("the PDF is damaged")
    if not reader.output:
        raise Unreadable("the PDF has no text in it, as with a scan")
    return reader.output.decode()


def _reader_permit(command: list[str]) -> Permit:
    installed_for_user = Path(site.getusersitepackages())
    own = [*own_files(command, os.defpath), installed_for_user]
    return Permit(read=own, memory_bytes=_READER_MEMORY_BYTES)
