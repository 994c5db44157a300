"""Runs untrusted code, and stops it at the first limit that it passes.

The system's own limits are for one process or one file. These are for all of them together.
"""

import os
import select
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from threading import Event

from bulkhead.gateway.services.confinement import start_requests, usage
from bulkhead.gateway.services.confinement.allowances import Allowance, Limit, Outcome
from bulkhead.gateway.services.confinement.permits import Permit
from bulkhead.gateway.services.confinement.starting import confined

_LOOKS_APART_SECONDS = 0.05
_DYING_SECONDS = 5
_CHUNK_BYTES = 65_536


def supervise(
    command: Sequence[str],
    permit: Permit,
    allowance: Allowance,
    *,
    folder: Path,
    start_in: Path,
    env: Mapping[str, str],
    cancelled: Event,
) -> Outcome:
    """Call it in a thread. `folder` is all that it may write. Raises `CannotConfine`."""
    # Elsewhere nothing could count its processes as they start, or keep them in one group.
    is_linux = sys.platform == "linux"
    permit = replace(
        permit,
        write=[folder],
        untrusted=True,
        subprocesses=permit.subprocesses and is_linux,
        memory_bytes=allowance.memory_bytes,
        file_bytes=allowance.disk_bytes,
        # For when the gateway is killed, and nobody is left to watch the clock.
        cpu_seconds=int(allowance.seconds + 1) * (os.cpu_count() or 1) + 1,
    )
    ours, theirs = socket.socketpair()
    with ours:
        with theirs:
            process = subprocess.Popen(
                confined(command, permit, theirs.fileno() if is_linux else None),
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                cwd=start_in,
                env=env,
                start_new_session=True,
                pass_fds=[theirs.fileno()] if is_linux else [],
            )
        with process:
            return _Supervisor(process, ours, allowance, folder).see_through(cancelled)


class _Supervisor:
    def __init__(
        self,
        process: subprocess.Popen[bytes],
        launcher: socket.socket,
        allowance: Allowance,
        folder: Path,
    ) -> None:
        assert process.stdout
        self._process, self._launcher = process, launcher
        self._allowance, self._folder = allowance, folder
        self._pipe = process.stdout.fileno()
        self._listener: int | None = None
        self._output = bytearray()
        self._is_printing = True
        self._events = select.poll()
        self._events.register(self._pipe, select.POLLIN)
        self._events.register(launcher, select.POLLIN)

    def see_through(self, cancelled: Event) -> Outcome:
        try:
            passed = self._watch(cancelled)
        finally:
            self._end_all()
        os.set_blocking(self._pipe, False)
        with suppress(BlockingIOError):
            while self._is_printing and not self._has_printed_too_much():
                self._read()
        if self._has_printed_too_much():
            passed = passed or Limit.OUTPUT
        if usage.holds_more_than(self._folder, self._allowance.disk_bytes):
            passed = passed or Limit.DISK
        output = bytes(self._output[: self._allowance.output_bytes])
        return Outcome(self._process.wait(), output, passed)

    def _watch(self, cancelled: Event) -> Limit | None:
        began = next_look = time.monotonic()
        while self._process.poll() is None and not cancelled.is_set():
            if time.monotonic() - began > self._allowance.seconds:
                return Limit.TIME
            if time.monotonic() > next_look:
                if passed := self._look():
                    return passed
                next_look = time.monotonic() + _LOOKS_APART_SECONDS
            # Once its output has closed, its end is usually a moment away.
            milliseconds = _LOOKS_APART_SECONDS * 1000 if self._is_printing else 5
            for descriptor, event in self._events.poll(milliseconds):
                if passed := self._handle(descriptor, event):
                    return passed
        return None

    def _handle(self, descriptor: int, event: int) -> Limit | None:
        if descriptor == self._pipe:
            self._read()
            return Limit.OUTPUT if self._has_printed_too_much() else None
        if descriptor == self._launcher.fileno():
            self._events.unregister(descriptor)
            self._listener = start_requests.receive_listener(self._launcher)
            if self._listener is not None:
                self._events.register(self._listener, select.POLLIN)
        elif event & select.POLLIN:
            running = sum(map(usage.threads, usage.members(self._process.pid)))
            if running >= self._allowance.processes:
                return Limit.PROCESSES
            start_requests.allow_next(descriptor)
        return None

    def _read(self) -> None:
        chunk = os.read(self._pipe, _CHUNK_BYTES)
        self._output += chunk
        if not chunk:
            self._is_printing = False
            self._events.unregister(self._pipe)

    def _has_printed_too_much(self) -> bool:
        return len(self._output) > self._allowance.output_bytes

    def _look(self) -> Limit | None:
        allowance, members = self._allowance, usage.members(self._process.pid)
        if sum(map(usage.threads, members)) > allowance.processes:
            return Limit.PROCESSES
        if sum(map(usage.memory_bytes, members)) > allowance.memory_bytes:
            return Limit.MEMORY
        if sum(map(usage.written_bytes, members)) > allowance.disk_bytes:
            return Limit.DISK
        return Limit.DISK if usage.holds_more_than(self._folder, allowance.disk_bytes) else None

    def _end_all(self) -> None:
        """Nothing may still change the folder when the caller reads it."""
        group, deadline = self._process.pid, time.monotonic() + _DYING_SECONDS
        with suppress(ProcessLookupError, PermissionError):  # macOS gives either, once it has gone.
            os.killpg(group, signal.SIGKILL)
        if self._listener is not None:
            os.close(self._listener)
        while any(map(usage.is_running, usage.members(group))) and time.monotonic() < deadline:
            time.sleep(0.005)
