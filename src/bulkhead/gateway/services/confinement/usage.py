"""Measures what a process group and its folder use."""

import os
from contextlib import suppress
from pathlib import Path

import psutil

_SMALLEST_ENTRY_BYTES = 16_384
"""What even an empty file or folder counts as, so that their number is limited too."""


def members(group: int) -> list[psutil.Process]:
    found = []
    for pid in psutil.pids():
        with suppress(OSError, psutil.Error):
            if os.getpgid(pid) == group:
                found.append(psutil.Process(pid))
    return found


def threads(process: psutil.Process) -> int:
    with suppress(psutil.Error):
        return process.num_threads()
    return 1


def memory_bytes(process: psutil.Process) -> int:
    with suppress(psutil.Error):
        return process.memory_info().rss
    return 0


def written_bytes(process: psutil.Process) -> int:
    """It shows what no folder does: a file that was deleted and is still open. Only Linux tells."""
    with suppress(psutil.Error, AttributeError):
        counters = process.io_counters()
        return max(counters.write_chars, counters.write_bytes)
    return 0


def is_running(process: psutil.Process) -> bool:
    with suppress(psutil.Error):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def holds_more_than(folder: Path, most_bytes: int) -> bool:
    """A part that cannot be looked into may hold anything."""
    total, waiting = 0, [str(folder)]
    while waiting:
        try:
            with os.scandir(waiting.pop()) as entries:
                for entry in entries:
                    with suppress(FileNotFoundError):
                        size = entry.stat(follow_symlinks=False).st_size
                        total += max(size, _SMALLEST_ENTRY_BYTES)
                    if total > most_bytes:
                        return True
                    if entry.is_dir(follow_symlinks=False):
                        waiting.append(entry.path)
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError:
            return True
    return False
