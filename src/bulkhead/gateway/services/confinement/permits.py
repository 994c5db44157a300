"""What a confined program may do."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path


class CannotConfine(Exception):
    """The program was not started. The text gives the reason, and ends a sentence."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Permit:
    """Beyond this it reads the system's files, and nothing more. A folder includes its contents."""

    read: Sequence[Path] = ()
    write: Sequence[Path] = ()
    listed: Sequence[Path] = ()
    """Folders in which it may see names."""
    private: Sequence[Path] = ()
    """These stay closed, even inside a folder that it reads."""
    network: bool = False
    subprocesses: bool = False
    """Those that it starts are confined as it is. Threads are always allowed."""
    memory_bytes: int | None = None
    """For each process. macOS has no such limit."""
    cpu_seconds: int | None = None
    file_bytes: int | None = None
    """For each file that it writes."""
    untrusted: bool = False
    """For code that no operator chose. It runs at a low priority, stays in its process group,
    and changes no file's mode, owner or times, not even its own."""
