"""The one way to start a program: `confined` gives its command line, and `run` sees one through."""

import asyncio
import os
import signal
import sys
from asyncio.subprocess import DEVNULL, PIPE
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from bulkhead.gateway.services.confinement import linux, macos
from bulkhead.gateway.services.confinement.paths import spelled_out
from bulkhead.gateway.services.confinement.permits import CannotConfine, Permit

_LAUNCHER = Path(__file__).with_name("launcher.py")


@dataclass(frozen=True, slots=True)
class Finished:
    status: int
    output: bytes


def obstacle() -> str | None:
    """Why this system cannot confine a program, if it cannot."""
    system = {"linux": linux, "darwin": macos}.get(sys.platform)
    reason = system.obstacle() if system else "that takes Linux or macOS"
    return f"this system cannot confine a program ({reason})" if reason else None


def confined(command: Sequence[str], permit: Permit, supervisor: int | None = None) -> list[str]:
    """Raises `CannotConfine`. It looks at the disk, so call it in a thread.

    `supervisor` is an inherited socket, for `start_requests`.
    """
    if reason := obstacle():
        raise CannotConfine(reason)
    permit = spelled_out(permit)
    # Isolated, or code in the program's own HOME would run before the confinement began.
    launcher = [sys.executable, "-I", "-S", str(_LAUNCHER)]
    numbers = {
        "--memory": permit.memory_bytes,
        "--cpu": permit.cpu_seconds,
        "--file-size": permit.file_bytes,
        "--supervisor": supervisor,
    }
    launcher += [f"{option}={number}" for option, number in numbers.items() if number]
    launcher += ["--untrusted"] if permit.untrusted else []
    if sys.platform == "darwin":
        return [*launcher, "--", *macos.sandbox_command(permit), *command]
    return [*launcher, *linux.launcher_options(permit), "--", *command]


async def run(
    command: Sequence[str],
    permit: Permit,
    *,
    seconds: float,
    given: bytes = b"",
    folder: Path = Path("/"),
    env: Mapping[str, str] | None = None,
) -> Finished:
    """Raises `CannotConfine` or `TimeoutError`. It gets no variable but those of `env`."""
    process = await asyncio.create_subprocess_exec(
        *await asyncio.to_thread(confined, command, permit),
        stdin=PIPE,
        stdout=PIPE,
        stderr=DEVNULL,
        cwd=folder,
        env=env or {},
        start_new_session=True,
    )
    try:
        output, _ = await asyncio.wait_for(process.communicate(given), seconds)
    finally:
        with suppress(ProcessLookupError, PermissionError):  # macOS gives either, once it has gone.
            os.killpg(process.pid, signal.SIGKILL)
        status = await process.wait()
    return Finished(status, output)
