"""Runs a piece of Python among the files that it is given, and gathers what it leaves."""

import asyncio
import errno
import os
import re
import signal
import sys
from collections.abc import Collection, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from threading import Event

from bulkhead.gateway.base import limits
from bulkhead.gateway.base.settings import ENV_FILE, Settings
from bulkhead.gateway.features.workbench import folders
from bulkhead.gateway.features.workbench.skill_folders import hidden_files
from bulkhead.gateway.services.confinement.allowances import Allowance, Limit, Outcome
from bulkhead.gateway.services.confinement.own_files import own_files
from bulkhead.gateway.services.confinement.permits import Permit

OUT, SKILLS = "out", "skills"
MEGABYTE = 1_000_000

_STARTUP = Path(__file__).with_name("startup")
_PATH_CHARACTERS = 300
_LAST_WORDS = {
    Limit.MEMORY: re.compile(rf"MemoryError|\[Errno {errno.ENOMEM}\]|std::bad_alloc"),
    Limit.DISK: re.compile(rf"\[Errno {errno.EFBIG}\]"),
}
"""How Python ends when the system itself refuses it more."""
_THREADS = ThreadPoolExecutor(max(4, os.cpu_count() or 1), thread_name_prefix="workbench")


@dataclass(slots=True)
class Execution:
    status: int
    printed: str
    passed: Limit | None
    outputs: dict[str, bytes] = field(default_factory=dict)
    """What it left in `out/`."""
    working: dict[str, bytes] = field(default_factory=dict)
    """What it left elsewhere."""
    not_kept: dict[str, str] = field(default_factory=dict)
    """Why, by path."""


def allowance_of(settings: Settings) -> Allowance:
    return Allowance(
        seconds=settings.code_seconds,
        memory_bytes=settings.code_memory_mb * MEGABYTE,
        processes=limits.CODE_PROCESSES,
        disk_bytes=settings.code_disk_mb * MEGABYTE,
        output_bytes=limits.CODE_OUTPUT_BYTES,
    )


def private_paths(settings: Settings, *more: Path) -> list[Path]:
    kept = [*more, settings.home, ENV_FILE, *filter(None, [settings.exports])]
    return [path.expanduser().resolve() for path in kept]


async def execute(
    settings: Settings,
    code: str,
    files: Mapping[str, bytes],
    skills: Mapping[str, Path],
    *,
    also_private: Iterable[Path] = (),
) -> Execution:
    """Raises `CannotConfine`. Cancelling it stops the code."""
    cancelled, private = Event(), private_paths(settings, *also_private)
    try:
        return await asyncio.get_running_loop().run_in_executor(
            _THREADS, _execute, settings, code, files, skills, private, cancelled
        )
    finally:
        cancelled.set()


def _execute(
    settings: Settings,
    code: str,
    files: Mapping[str, bytes],
    skills: Mapping[str, Path],
    private: list[Path],
    cancelled: Event,
) -> Execution:
    # It brings psutil, which a gateway that runs no code is spared.
    from bulkhead.gateway.services.confinement.supervising import supervise

    with folders.temporary_folder(settings.home) as root:
        work, scratch, script = root / "work", root / "tmp", root / "code.py"
        for folder in scratch, work / OUT:
            folder.mkdir(parents=True)
        script.write_bytes(code.encode(errors="replace"))
        for name, folder in skills.items():
            (work / SKILLS).mkdir(exist_ok=True)
            (work / SKILLS / name).symlink_to(folder)
        folders.fill(work, files)
        outcome = supervise(
            [sys.executable, "-P", "-u", str(script)],
            _permit(skills.values(), private),
            allowance_of(settings),
            folder=root,
            start_in=work,
            env=_environment(work, scratch),
            cancelled=cancelled,
        )
        printed = outcome.output.decode(errors="replace").replace(f"{root}/", "")
        execution = Execution(outcome.status, printed, _limit_passed(outcome, printed))
        if not (execution.passed or work.is_symlink()):
            _gather(work, files, skills, execution)
        return execution


def _permit(skills: Collection[Path], private: list[Path]) -> Permit:
    hidden = [path for folder in skills for path in hidden_files(folder)]
    return Permit(
        read=[*own_files([sys.executable], os.defpath), _STARTUP, *skills],
        private=[*private, *hidden],
        subprocesses=True,
    )


def _environment(work: Path, scratch: Path) -> dict[str, str]:
    return {
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), "/usr/local/bin", os.defpath]),
        "HOME": str(scratch),
        "TMPDIR": str(scratch),
        "LANG": "C.UTF-8",
        "PYTHONUTF8": "1",
        "PYTHONPATH": os.pathsep.join([str(_STARTUP), str(work)]),
        "PYTHONDONTWRITEBYTECODE": "1",
        "MPLBACKEND": "agg",
        # Each thread reserves memory, and there would be one for every core.
        "OPENBLAS_NUM_THREADS": "1",
        "OMP_NUM_THREADS": "1",
        "MALLOC_ARENA_MAX": "1",
    }


def _limit_passed(outcome: Outcome, printed: str) -> Limit | None:
    if outcome.passed or not outcome.status:
        return outcome.passed
    if outcome.status == -signal.SIGXFSZ:
        return Limit.DISK
    last_line = printed.rstrip().rpartition("\n")[2]
    return next((limit for limit, words in _LAST_WORDS.items() if words.search(last_line)), None)


def _gather(
    work: Path, given: Mapping[str, bytes], skills: Iterable[str], execution: Execution
) -> None:
    links, room, added = {f"{SKILLS}/{name}" for name in skills}, limits.CODE_KEPT_BYTES, 0
    for path, size in folders.entries(work):
        if path in links:
            continue
        is_output = path.startswith(f"{OUT}/")
        if size is None:
            execution.not_kept[path] = "it is a link, or no plain file"
        elif size > limits.FILE_BYTES:
            execution.not_kept[path] = f"it is over {limits.FILE_BYTES // MEGABYTE} MB"
        elif len(path) > _PATH_CHARACTERS or not path.isprintable():
            execution.not_kept[path] = "its name is too long, or not text"
        elif is_output and not size:
            execution.not_kept[path] = "it is empty"
        elif is_output and len(execution.outputs) >= limits.FILES_IN_A_MESSAGE:
            execution.not_kept[path] = f"one run uploads {limits.FILES_IN_A_MESSAGE} files at most"
        elif (content := (work / path).read_bytes()) == given.get(path):
            execution.working[path] = given[path]
        elif size > room or (added >= limits.CODE_KEPT_FILES and not is_output):
            execution.not_kept[path] = "the run left too many files, or too large ones"
        else:
            room -= size
            added += 1
            if is_output:
                execution.outputs[path.removeprefix(f"{OUT}/")] = content
            else:
                execution.working[path] = content
