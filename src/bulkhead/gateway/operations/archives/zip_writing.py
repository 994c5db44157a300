"""Writes a zip of JSON Lines, as a stream, and puts it in place whole or not at all."""

import os
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import IO, TypeVar
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from bulkhead.adapters.markdown import code
from bulkhead.gateway.base.refusal import Refusal

T = TypeVar("T")

MANIFEST = "manifest.json"

Progress = Callable[[int, int | None], None]
"""Told how many records are done, and of how many if that is known."""

_LEVEL = 1
"""At this level nothing shrinks enough to be taken for a zip bomb."""


class Tally:
    def __init__(self, progress: Progress | None, total: int | None = None) -> None:
        self._progress, self._total, self._done = progress, total, 0

    def tick(self) -> None:
        self._done += 1
        if self._progress:
            self._progress(self._done, self._total)

    def counting(self, items: Iterable[T]) -> Iterator[T]:
        for item in items:
            self.tick()
            yield item


class ZipWriter:
    def __init__(self, archive: ZipFile) -> None:
        self._archive = archive

    def put(self, path: str, content: bytes | str) -> None:
        self._archive.writestr(self._entry(path), content)

    def put_lines(self, path: str, lines: Iterable[str]) -> int:
        """Returns how many there were."""
        count = 0
        with self._archive.open(self._entry(path), "w", force_zip64=True) as entry:
            for line in lines:
                entry.write(f"{line}\n".encode())
                count += 1
        return count

    def _entry(self, path: str) -> ZipInfo:
        entry = ZipInfo(path, time.localtime()[:6])
        entry.compress_type = ZIP_DEFLATED
        entry._compresslevel = _LEVEL  # type: ignore[attr-defined]  # Public from Python 3.13.
        return entry


@contextmanager
def zip_writer(stream: IO[bytes]) -> Iterator[ZipWriter]:
    with ZipFile(stream, "w") as archive:
        yield ZipWriter(archive)


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """A file for its owner's eyes alone, which takes that name once it is whole and on disk."""
    if path.exists() and not path.is_file():
        raise Refusal(f"{code(str(path))} is not a file. Give the name of a file to write.")
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with NamedTemporaryFile(dir=path.parent, suffix=".part", delete=False) as part:
            try:
                yield part
                part.flush()
                os.fsync(part.fileno())
                Path(part.name).replace(path)
            finally:
                Path(part.name).unlink(missing_ok=True)
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)  # The caller may be about to erase the original.
        finally:
            os.close(folder)
    except OSError as error:
        raise Refusal(f"{code(str(path))} cannot be written: {error.strerror}.") from None
