"""Confinement on Linux: Landlock for files and signals, and seccomp for what it leaves out."""

from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

from bulkhead.gateway.services.confinement.permits import Permit

_OLDEST_ABI = 2
"""With the first, no file can be moved to another folder."""
_LIBRARIES = ("landlockpy", "pyseccomp")


def obstacle() -> str | None:
    from landlockpy import abi_version

    try:
        abi = abi_version()
    except OSError:
        return "a filter on system calls, of a container or of systemd, forbids Landlock"
    if abi < _OLDEST_ABI:
        return "that takes Linux 5.19 or later, with Landlock switched on"
    try:
        import_module("pyseccomp")
    except (OSError, RuntimeError):
        return "libseccomp is not installed"
    return None


def launcher_options(permit: Permit) -> list[str]:
    return [
        *("--libraries", *map(_imported_from, _LIBRARIES)),
        *("--read", *map(str, permit.read)),
        *("--write", *map(str, permit.write)),
        *("--listed", *map(str, permit.listed)),
        *(["--network"] if permit.network else []),
        *(["--subprocesses"] if permit.subprocesses else []),
    ]


def _imported_from(library: str) -> str:
    spec = find_spec(library)
    assert spec and spec.origin
    folder = Path(spec.origin).parent
    return str(folder.parent if spec.submodule_search_locations else folder)
