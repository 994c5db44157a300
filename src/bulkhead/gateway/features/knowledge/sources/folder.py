"""A folder on the gateway's machine."""

import asyncio
import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from bulkhead.gateway.base import limits
from bulkhead.gateway.features.knowledge.sources.source import (
    Fetched,
    Listed,
    SourceDown,
    check_size,
    may_be_a_document,
    printable,
)
from bulkhead.gateway.services.documents.document import Unreadable


class Folder:
    def __init__(self, root: Path, home: Path) -> None:
        self._root, self._home = root, home
        self._paths: dict[str, Path] = {}

    async def list(self, known: Mapping[str, str]) -> Sequence[Listed]:
        try:
            return await asyncio.to_thread(self._list)
        except OSError as error:
            raise SourceDown(f"the folder could not be read ({error.strerror})") from None

    async def fetch(self, listed: Listed, known_stamp: str) -> Fetched:
        content = await asyncio.to_thread(read_file, self._paths[listed.name])
        return Fetched(listed.name, content, listed.stamp)

    def _list(self) -> Sequence[Listed]:
        self._paths = dict(files_under(self._root, self._home))
        return [Listed(name, _stamp(path.stat())) for name, path in self._paths.items()]


def files_under(root: Path, home: Path) -> Iterator[tuple[str, Path]]:
    """Each with its name below `root`. Raises `OSError`.

    A link that leads out is not followed, since whoever can write to the folder could then publish
    any file of the gateway's. Nor is Bulkhead's `home` entered, which holds every compartment.
    """
    root, home = root.resolve(), home.resolve()
    for folder, inner, names in os.walk(root, onerror=_raise):
        inner[:] = sorted(each for each in inner if not each.startswith("."))
        if Path(folder).is_relative_to(home):
            inner.clear()
            continue
        for path in (Path(folder, name) for name in sorted(names)):
            name, real = path.relative_to(root).as_posix(), Path(os.path.realpath(path))
            is_inside = real.is_relative_to(root) and not real.is_relative_to(home)
            if may_be_a_document(name) and is_inside and real.is_file():
                yield printable(name), real


def read_file(path: Path) -> bytes:
    """Raises `Unreadable`."""
    try:
        check_size(path.stat().st_size)
        with open(path, "rb", opener=_not_through_a_link) as file:
            return file.read(limits.DOCUMENT_BYTES)
    except OSError as error:
        raise Unreadable(f"it could not be opened ({error.strerror})") from None


def _not_through_a_link(path: str, flags: int) -> int:
    """It may have been swapped for a link or a pipe since it was listed."""
    return os.open(path, flags | os.O_NOFOLLOW | os.O_NONBLOCK)


def _stamp(facts: os.stat_result) -> str:
    return f"{facts.st_mtime_ns}/{facts.st_ctime_ns}/{facts.st_size}"


def _raise(error: OSError) -> None:
    raise error
