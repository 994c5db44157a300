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

_PR_SET_PDEATHSIG, _PR_SET_DUMPABLE = 1, 4
_NICENESS = 5
"""A third of the gateway's share. With much less, code would time out on any busy machine."""
_OPEN_FILES = 256
_SOCKET_TYPE = 0xF
_CHANGING_ATTRIBUTES = """
    chmod fchmod fchmodat chown fchown lchown fchownat chown32 fchown32 lchown32
    utime utimes futimesat utimensat utimensat_time64
    setxattr lsetxattr fsetxattr removexattr lremovexattr fremovexattr
"""
_NEWER_CALLS = {"fchmodat2": 452, "setxattrat": 463, "removexattrat": 466, "file_setattr": 469}
"""These change attributes too. An older libseccomp lacks their names."""
_FILE_SYSTEM_REQUESTS = (0x6600, 0x5800, 0x7600, 0x9400)
"""The kinds of `ioctl` that set a file's flags or reserve room, with no right to write it."""
_REQUEST_KIND = 0xFF00
_LEAVING_SUPERVISION = "setsid setpgid unshare setns setpriority ioprio_set"
_SCHEDULING = "sched_setaffinity sched_setscheduler sched_setparam sched_setattr"
_UNCOUNTED_OR_SHARED = """
    memfd_create memfd_secret ipc shmget shmat shmctl semget semop semtimedop semtimedop_time64
    semctl msgget msgsnd msgrcv msgctl mq_open mq_unlink inotify_init inotify_init1 fanotify_init
"""


def main() -> None:
    divide = sys.argv.index("--")
    permit, command = _parse(sys.argv[1:divide]), sys.argv[divide + 1 :]
    if permit.untrusted:
        _make_way()
    if sys.platform == "linux":
        sys.path += permit.libraries
        _drop_capabilities()
        if permit.untrusted:
            _filter_untrusted_calls()
        if permit.supervisor:
            _ask_before_starting(permit)
        _filter_calls(permit)
        _restrict_files(permit)
    for limit, most in (
        (resource.RLIMIT_CPU, permit.cpu),
        (resource.RLIMIT_FSIZE, permit.file_size),
        (resource.RLIMIT_NOFILE, _OPEN_FILES if permit.untrusted else None),
        (resource.RLIMIT_CORE, 0),
    ):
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
    for switch in "--network", "--subprocesses", "--untrusted":
        parser.add_argument(switch, action="store_true")
    for number in "--memory", "--cpu", "--file-size", "--supervisor":
        parser.add_argument(number, type=int)
    return parser.parse_args(arguments)


def _make_way() -> None:
    """The gateway comes first for the processor and for memory, and is not outlived."""
    os.nice(_NICENESS)
    if sys.platform == "linux":
        # Linux may share the processor among sessions first, whatever their processes' priority.
        for setting, value in ("autogroup", _NICENESS), ("oom_score_adj", 1000):
            with suppress(OSError):
                Path("/proc/self", setting).write_text(str(value))
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL), 0, 0, 0)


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


def _filter_untrusted_calls() -> None:
    """Landlock has no right for a file's attributes, and seccomp cannot tell whose file it is."""
    from pyseccomp import ALLOW, ERRNO, MASKED_EQ, NE, Arg, SyscallFilter

    calls, forbidden = SyscallFilter(ALLOW), ERRNO(errno.EPERM)
    for name in (_CHANGING_ATTRIBUTES + _LEAVING_SUPERVISION).split():
        calls.add_rule(forbidden, name)
    for number in _NEWER_CALLS.values():
        calls.add_rule(forbidden, number)
    for kind in _FILE_SYSTEM_REQUESTS:
        calls.add_rule(ERRNO(errno.ENOTTY), "ioctl", Arg(1, MASKED_EQ, _REQUEST_KIND, kind))
    for name in _SCHEDULING.split():
        calls.add_rule(forbidden, name, Arg(0, NE, 0))
    # They hold memory that no limit counts, or reach other programs of the same user.
    for name in _UNCOUNTED_OR_SHARED.split():
        calls.add_rule(ERRNO(errno.ENOSYS), name)
    for kind in socket.SOCK_DGRAM, socket.SOCK_RAW:  # Such a pair can send to any socket file.
        calls.add_rule(forbidden, "socketpair", Arg(1, MASKED_EQ, _SOCKET_TYPE, kind))
    calls.add_rule(ERRNO(errno.EOPNOTSUPP), "fallocate")  # It fills a disk between two looks.
    calls.add_rule(forbidden, "prctl", Arg(0, MASKED_EQ, _INT, _PR_SET_DUMPABLE))  # It hides use.
    calls.load()


def _ask_before_starting(permit: argparse.Namespace) -> None:
    """Each new process or thread waits for the supervisor. Root is exempt from RLIMIT_NPROC."""
    from pyseccomp import ALLOW, NOTIFY, SyscallFilter

    with socket.socket(fileno=permit.supervisor) as supervisor:
        try:
            calls = SyscallFilter(ALLOW)
            for name in "fork", "vfork", "clone", "clone3":
                calls.add_rule(NOTIFY, name)
            calls.load()
        except OSError:  # Linux allows one such filter, and a container may have taken it.
            permit.subprocesses = False
            return
        # pyseccomp does not say which descriptor it was given.
        (listener,) = (
            int(link.name)
            for link in Path("/proc/self/fd").iterdir()
            if link.is_symlink() and "seccomp" in link.readlink().name
        )
        socket.send_fds(supervisor, [b"."], [listener])
        os.close(listener)


if __name__ == "__main__":
    main()
