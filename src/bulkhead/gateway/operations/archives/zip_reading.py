"""Reads a zip that anybody may have made. Nothing in it is ever unpacked onto the disk."""

import json
import stat
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PureWindowsPath
from typing import IO, Any, TypeVar
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from pydantic import BaseModel, ValidationError
from rich.filesize import decimal

from bulkhead.adapters.wording import clip, visible
from bulkhead.gateway.base import limits
from bulkhead.gateway.operations.archives.zip_writing import MANIFEST

M = TypeVar("M", bound=BaseModel)

_MOST_SHRINKAGE = 300
_ALWAYS_SMALL = 10_000_000
_BOM = b"\xef\xbb\xbf"
_ENCRYPTED = 0x1
_BROKEN = (BadZipFile, zlib.error, EOFError, OSError, NotImplementedError, ValueError)
_COMMANDS = {"bulkhead-archive": "import archive", "bulkhead-backup": "restore"}


class BadZip(Exception):
    """Its text follows the file's name, and names the cause."""


def damaged(why: str) -> BadZip:
    return BadZip(f"is damaged: {why}")


def shown(name: str) -> str:
    return clip(visible(name), 120)


class ZipReader:
    def __init__(self, archive: ZipFile, size: int) -> None:
        self._archive = archive
        entries = archive.infolist()
        _check_size(entries, size)
        for entry in entries:
            _check_entry(entry)
        self._entries = {entry.filename: entry for entry in entries}
        if len(self._entries) < len(entries):
            raise damaged("two of its entries have the same name")
        # Whoever unpacks it and packs it again is likely to get a folder around it.
        found = [n for n in self._entries if n.count("/") < 2 and n.split("/")[-1] == MANIFEST]
        if len(found) != 1:
            raise BadZip(f"was not made by Bulkhead: it must have one {MANIFEST}")
        self._root = found[0].removesuffix(MANIFEST)

    def manifest(self, model: type[M], wanted: str, newest: int) -> M:
        """The format and version come first, since a newer one may differ in any other way."""
        text = self.content(MANIFEST, limits.ARCHIVE_LINE_BYTES).removeprefix(_BOM)
        head = decoded(text, MANIFEST)
        kind, version = str(head.get("format")), head.get("version")
        if kind not in _COMMANDS:
            raise BadZip(f"was not made by Bulkhead: its {MANIFEST} is something else's")
        if kind != wanted:
            raise BadZip(f"is for `bulkhead {_COMMANDS[kind]}`")
        if not isinstance(version, int) or version < 1:
            raise damaged(f"its {MANIFEST} has no version")
        if version > newest:
            raise BadZip(
                f"was made by a newer Bulkhead, so upgrade: it has version {version}, and this "
                f"one reads up to {newest}"
            )
        return parsed(model, text, MANIFEST)

    def content(self, path: str, limit: int) -> bytes:
        with self._open(path) as stream:
            content = stream.read(limit + 1)
        if len(content) > limit:
            raise BadZip(f"is too large: {shown(path)} is over {decimal(limit)}")
        return content

    def lines(self, path: str, expected: int) -> Iterator[tuple[str, bytes]]:
        """Each line that is not blank, after words for where it is."""
        if not expected and self._root + path not in self._entries:
            return
        number = found = 0
        with self._open(path) as stream:
            while line := stream.readline(limits.ARCHIVE_LINE_BYTES + 1):
                number += 1
                where = f"{shown(path)}, line {number}"
                if len(line) > limits.ARCHIVE_LINE_BYTES:
                    raise BadZip(f"is too large: {where} is longer than any record")
                if line := line.removeprefix(_BOM).strip():
                    found += 1
                    yield where, line
        if found != expected:
            raise damaged(f"{shown(path)} has {found} records, and {MANIFEST} says {expected}")

    @contextmanager
    def _open(self, path: str) -> Iterator[IO[bytes]]:
        entry = self._entries.get(self._root + path)
        if entry is None:
            raise damaged(f"{shown(path)} is missing")
        try:
            with self._archive.open(entry) as stream:
                yield stream
        except _BROKEN:
            raise damaged(f"{shown(path)} cannot be unpacked") from None


@contextmanager
def zip_reader(path: Path) -> Iterator[ZipReader]:
    """Raises `BadZip`."""
    if path.is_dir():
        raise BadZip("is a folder: give the zip file itself")
    try:
        size, archive = path.stat().st_size, ZipFile(path)
    except (FileNotFoundError, PermissionError) as error:
        raise BadZip(f"cannot be read: {error.strerror}") from None
    except _BROKEN:
        raise BadZip("is not a zip file, or is cut short") from None
    with archive:
        yield ZipReader(archive, size)


def parsed(model: type[M], text: bytes, where: str) -> M:
    try:
        return model.model_validate_json(text)
    except ValidationError as error:
        fault = error.errors()[0]
        parts = [where, ".".join(map(str, fault["loc"])), fault["msg"]]
        raise damaged(": ".join(shown(part) for part in parts if part)) from None


def decoded(text: bytes, where: str) -> dict[str, Any]:
    try:
        found = json.loads(text)
    except (ValueError, RecursionError):
        found = None
    if not isinstance(found, dict):
        raise damaged(f"{where} is not a JSON object")
    return found


def _check_size(entries: list[ZipInfo], size: int) -> None:
    """The sizes that a zip declares can be trusted, since no entry is read beyond its own."""
    unpacked = sum(entry.file_size for entry in entries)
    if len(entries) > limits.ARCHIVE_ENTRIES:
        raise BadZip(f"is too large: it has more than {limits.ARCHIVE_ENTRIES:,} entries")
    if unpacked > limits.ARCHIVE_BYTES:
        raise BadZip(f"is too large: it unpacks to more than {decimal(limits.ARCHIVE_BYTES)}")
    if unpacked > max(_ALWAYS_SMALL, size * _MOST_SHRINKAGE):
        raise BadZip(f"is too large: its {decimal(size)} would unpack to {decimal(unpacked)}")


def _check_entry(entry: ZipInfo) -> None:
    path, name = PureWindowsPath(entry.filename), shown(entry.filename)  # It knows both slashes.
    if path.anchor or ".." in path.parts or stat.S_ISLNK(entry.external_attr >> 16):
        raise BadZip(f"has a path that leads outside it: {name}")
    if entry.flag_bits & _ENCRYPTED:
        raise BadZip("has a password: pack it again without one")
    # Python unpacks the other methods with no bound on memory.
    if entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        raise BadZip(f"packs {name} in a way that is not read: pack it again with Deflate")
