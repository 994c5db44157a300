"""A program that gives up its rights, and then becomes the command that it was given.

It imports nothing of Bulkhead's, so that it starts quickly. If any step fails, nothing is run.
"""

import argparse
import ctypes
import errno
import os
import resource
import signal
import socket
import sys
from contextlib import suppress
from pathlib import Path

_ABI_WITH_TRUNCATION = 3
_ABI_WITH_SIGNALS = 6
_ABI_WITH_SOCKET_FILES = 9

_PR_CAPBSET_DROP = 24
_CAPABILITIES = range(64)
_CLONE_THREAD = 0x10000
_F_SETOWN, _F_SETOWN_EX = 8, 15
_FIOSETOWN, _SIOCSPGRP = 0x8901, 0x8902
_INT = 0xFFFFFFFF
"""The kernel ignores the upper half of an `int` argument, so a rule must too."""


def main() -> None:
    divide = sys.argv.index("--")
    permit, command = _parse(sys.argv[1:divide]), sys.argv[divide + 1 :]
    if sys.platform == "linux":
        sys.path += permit.libraries
        _drop_capabilities()
        _filter_calls(permit)
        _restrict_files(permit)
    for limit, most in (resource.RLIMIT_CPU, permit.cpu), (resource.RLIMIT_CORE, 0):
        if most is not None:
            resource.setrlimit(limit, (most, most))
    if permit.memory and sys.platform == "linux":
        resource.setrlimit(resource.RLIMIT_AS, (permit.memory, permit.memory))
    for ignored_by_python in signal.SIGPIPE, signal.SIGXFSZ:
        signal.signal(ignored_by_python, signal.SIG_DFL)
    os.execvp(command[0], command)


def _parse(arguments: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser()
    for paths in "--libraries", "--read", "--write", "--listed":
        parser.add_argument(paths, nargs="*", default=[])
    for switch in "--network", "--subprocesses":
        parser.add_argument(switch, action="store_true")
    for limit in "--memory", "--cpu":
        parser.add_argument(limit, type=int)
    return parser.parse_args(arguments)


def _drop_capabilities() -> None:
    """Under root the command would get them all. A process that may not drop them has few."""
    libc = ctypes.CDLL(None)
    for capability in _CAPABILITIES:
        libc.prctl(_PR_CAPBSET_DROP, ctypes.c_ulong(capability), 0, 0, 0)


def _restrict_files(permit: argparse.Namespace) -> None:
    """Landlock also keeps it from the memory and the environment of any process outside."""
    from landlockpy import AccessFS, AccessNet, Ruleset, Scope

    reading = AccessFS.READ_FILE | AccessFS.READ_DIR | AccessFS.EXECUTE
    writing = ~(AccessFS.MAKE_CHAR | AccessFS.MAKE_BLOCK | AccessFS.IOCTL_DEV)
    of_a_file = AccessFS.READ_FILE | AccessFS.EXECUTE | AccessFS.WRITE_FILE | AccessFS.TRUNCATE
    of_a_file |= AccessFS.RESOLVE_UNIX
    rules = [
        ([*permit.read, "/proc/self"], reading),
        (permit.write, writing),
        (permit.listed, AccessFS.READ_DIR),
    ]
    scoped = Scope.SIGNAL | Scope.ABSTRACT_UNIX_SOCKET
    with Ruleset(handled_net=AccessNet.NONE, scoped=scoped) as ruleset:
        for paths, access in rules:
            for path in paths:
                with suppress(FileNotFoundError, PermissionError):
                    ruleset.allow_path(path, access if Path(path).is_dir() else access & of_a_file)
        ruleset.restrict()


def _filter_calls(permit: argparse.Namespace) -> None:
    """Refuses, with seccomp, what this kernel's Landlock does not rule on."""
    from landlockpy import abi_version
    from pyseccomp import ALLOW, ERRNO, MASKED_EQ, NE, Arg, SyscallFilter

    abi, calls = abi_version(), SyscallFilter(ALLOW)

    def refuse(call: str, *conditions: Arg, error: int = errno.EPERM) -> None:
        calls.add_rule(ERRNO(error), call, *conditions)

    # The first makes sockets unseen, and the rest reach the keys of the gateway's user.
    for call in "io_uring_setup", "keyctl", "add_key", "request_key":
        refuse(call, error=errno.ENOSYS)
    refuse("prlimit64", Arg(0, NE, 0))  # Lowering another process's limits can end it.

    if not permit.network:
        refuse("socket")
    elif abi < _ABI_WITH_SOCKET_FILES and not any(Path(p).is_socket() for p in permit.write):
        # PostgreSQL and the session bus trust whoever connects as the gateway's user.
        refuse("socket", Arg(0, MASKED_EQ, _INT, socket.AF_UNIX))

    if not permit.subprocesses:
        refuse("fork")
        refuse("vfork")
        refuse("clone", Arg(0, MASKED_EQ, _CLONE_THREAD, 0))
        refuse("clone3", error=errno.ENOSYS)  # Its flags cannot be seen. libc then uses `clone`.

    if abi < _ABI_WITH_SIGNALS:
        for call in "kill", "tkill", "tgkill", "rt_sigqueueinfo", "rt_tgsigqueueinfo":
            refuse(call, Arg(0, NE, os.getpid()))
        refuse("pidfd_send_signal")
        for call, requests in (
            ("fcntl", (_F_SETOWN, _F_SETOWN_EX)),
            ("ioctl", (_FIOSETOWN, _SIOCSPGRP)),
        ):
            for request in requests:
                refuse(call, Arg(1, MASKED_EQ, _INT, request))

    if abi < _ABI_WITH_TRUNCATION:
        refuse("truncate")
        refuse("openat2", error=errno.ENOSYS)
        for call, flags in ("open", 1), ("openat", 2):
            for mode in os.O_RDONLY, os.O_ACCMODE:  # Neither needs the right to write.
                refuse(call, Arg(flags, MASKED_EQ, os.O_ACCMODE | os.O_TRUNC, mode | os.O_TRUNC))
    calls.load()


if __name__ == "__main__":
    main()
