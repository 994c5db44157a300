"""Reads files: text as it was written, and office documents as Markdown."""

import re
from dataclasses import replace
from pathlib import PurePath
from typing import Self

import webencodings

from bulkhead.gateway.base import limits
from bulkhead.gateway.services.documents import kinds
from bulkhead.gateway.services.documents.conversion import Converter
from bulkhead.gateway.services.documents.document import PLAIN, Document, TooLong, Unreadable, label

_SAVE_AGAIN = "If it is text, save it as UTF-8 (in Excel, as “CSV UTF-8”) and send it again"
_NEVER_IN_TEXT = re.compile(rb"[\x00-\x06]")
_DECLARED_ENCODING = re.compile(rb"""<meta[^<>]*charset\s*=\s*["']?([\w-]+)""", re.IGNORECASE)
_DECLARED_WITHIN_BYTES = 4096


class Reader:
    """Reads a batch with one converter, which sees all of it: never use one across a wall."""

    def __init__(self, *, most_characters: int = limits.FILE_CHARACTERS) -> None:
        self._most_characters = most_characters
        self._converter = Converter(most_characters)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._converter.stop()

    async def read(self, name: str, content: bytes) -> Document:
        """Raises `Unreadable`, after which the batch can go on."""
        if not content:
            raise Unreadable("it is empty")
        found = await self._read(kinds.kind_of(name, content), content)
        document = replace(found, title=label(found.title or PurePath(name).name))
        if len(document.text) > self._most_characters:
            raise TooLong(replace(document, text=""), self._most_characters)
        return document

    async def _read(self, kind: str, content: bytes) -> Document:
        if kind in kinds.IMAGES:
            return _image(kind, content)
        if kind in kinds.CONVERTED:
            given = _page_as_utf8(content) if kind == kinds.HTML else content
            title, text = await self._converter.convert(given, kind)
            return Document(kind, content, text.replace("\0", ""), title)
        try:
            return Document(PLAIN if kind == kinds.UNKNOWN else kind, content, _decoded(content))
        except Unreadable:
            if kind == kinds.UNKNOWN and _NEVER_IN_TEXT.search(content):
                return Document(kind, content, "")
            raise


async def read_document(
    name: str, content: bytes, *, most_characters: int = limits.FILE_CHARACTERS
) -> Document:
    """Raises `Unreadable`. For several files, a `Reader` is quicker."""
    async with Reader(most_characters=most_characters) as reader:
        return await reader.read(name, content)


def _image(kind: str, content: bytes) -> Document:
    if not kinds.has_image_signature(content):
        raise Unreadable("it is damaged, or is not what its name says")
    if len(content) > limits.IMAGE_BYTES:
        raise Unreadable(f"an image may have {limits.IMAGE_BYTES / 1e6:g} MB at most")
    return Document(kind, content, "")


def _page_as_utf8(content: bytes) -> bytes:
    """Unlike plain text, a web page can name its encoding."""
    declared = _DECLARED_ENCODING.search(content, 0, _DECLARED_WITHIN_BYTES)
    known = declared and webencodings.lookup(declared[1].decode())
    return _decoded(content, known.name if known else "utf-8").encode()


def _decoded(content: bytes, encoding: str = "utf-8") -> str:
    """A byte-order mark overrules `encoding`. Nothing is guessed."""
    try:
        text: str = webencodings.decode(content, encoding, errors="strict")[0]
    except UnicodeDecodeError:
        raise Unreadable(f"it is not UTF-8 text. {_SAVE_AGAIN}") from None
    if "\0" in text:
        raise Unreadable(f"it contains NUL bytes, which plain text does not. {_SAVE_AGAIN}")
    if not text.strip():
        raise Unreadable("it is empty")
    return text.replace("\r\n", "\n").replace("\r", "\n")
