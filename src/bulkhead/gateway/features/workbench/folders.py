"""The folder of one run. It lasts no longer, so all that is kept is in the database."""

import os
import stat
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import mkdtemp
from uuid import uuid4

_PARENT = "workbench"


@contextmanager
def temporary_folder(home: Path) -> Iterator[Path]:
    """It is in `BULKHEAD_HOME`, which no other confined program can be granted."""
    parent = home.expanduser().resolve() / _PARENT
    parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder = Path(mkdtemp(dir=parent))
    try:
        yield folder
    finally:
        _remove(folder)


def remove_abandoned(home: Path, longest_seconds: float) -> None:
    """Those that a killed gateway left. Other processes may share the home."""
    for folder in home.expanduser().glob(f"{_PARENT}/*"):
        with suppress(OSError):
            if time.time() - folder.stat().st_mtime > 2 * longest_seconds + 60:
                _remove(folder)


def fill(folder: Path, files: Mapping[str, bytes]) -> None:
    """A path that an earlier one is in the way of is left out."""
    for path, content in files.items():
        if (folder / path).resolve().is_relative_to(folder):
            with suppress(OSError):
                (folder / path).parent.mkdir(parents=True, exist_ok=True)
                (folder / path).write_bytes(content)


def entries(folder: Path) -> Iterator[tuple[str, int | None]]:
    """Each path and its size, which is `None` for all but a plain file. No link is followed."""
    waiting = [] if folder.is_symlink() or not folder.is_dir() else [folder]
    while waiting:
        for path in sorted(waiting.pop().iterdir()):
            found = path.lstat()
            if stat.S_ISDIR(found.st_mode):
                waiting.append(path)
            else:
                is_plain = stat.S_ISREG(found.st_mode) and os.access(path, os.R_OK)
                yield str(path.relative_to(folder)), found.st_size if is_plain else None


def _remove(folder: Path) -> None:
    """Folders are moved to the top first: code can nest them too deep for `shutil.rmtree`."""
    waiting = [folder]
    while waiting:
        current = waiting.pop()
        for path in list(current.iterdir()):
            if stat.S_ISDIR(path.lstat().st_mode):
                path.chmod(0o700)
                waiting.append(path.rename(folder / uuid4().hex))
            else:
                path.unlink()
        if current != folder:
            current.rmdir()
    folder.rmdir()
