"""Turns a permit's paths into rules that only allow, which is all that Landlock has."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from bulkhead.gateway.services.confinement.permits import CannotConfine, Permit
from bulkhead.gateway.services.confinement.system_files import system_files


def spelled_out(permit: Permit) -> Permit:
    """With the system's files, no links, and no rule that covers anything private."""
    private, write = _real(permit.private), _real(permit.write)
    for path in write:
        if any(each != path and each.is_relative_to(path) for each in private):
            raise CannotConfine(f"it may not write `{path}`, which holds Bulkhead’s own files")
    # Where it writes, it could have left a link to anywhere.
    named = [path for path in permit.read if not is_within(path, [*permit.write, *write])]
    wanted = _real([*system_files(), *named])
    divided = [path for path in wanted if _holds_any(path, private)]
    return replace(
        permit,
        read=[part for path in wanted for part in _without(path, private)],
        write=[*write, Path(os.devnull)],
        listed=[path for path in [*_real(permit.listed), *divided] if not is_within(path, private)],
        private=(),
    )


def is_within(path: Path, folders: Iterable[Path]) -> bool:
    return any(path.is_relative_to(folder) for folder in folders)


def _real(paths: Iterable[Path]) -> list[Path]:
    return sorted({Path(os.path.realpath(path)) for path in paths})


def _holds_any(folder: Path, paths: list[Path]) -> bool:
    return any(path.is_relative_to(folder) for path in paths)


def _without(path: Path, private: list[Path]) -> Iterator[Path]:
    """A folder that holds something private is given as its other entries, as they are now."""
    if is_within(path, private) or not os.access(path, os.F_OK):
        return
    if not _holds_any(path, private):
        yield path
    elif os.access(path, os.R_OK):
        for entry in path.iterdir():
            if not entry.is_symlink():
                yield from _without(entry, private)
