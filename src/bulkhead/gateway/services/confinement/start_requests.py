"""The supervisor's end of a seccomp filter that holds up each new process and thread.

See seccomp_unotify(2). The launcher sends the filter's descriptor over a socket.
"""

import fcntl
import socket
import struct
from contextlib import suppress

_RECEIVE, _SEND = 0xC0502100, 0xC0182101
_REQUEST_BYTES = 80
_CONTINUE = 1


def receive_listener(launcher: socket.socket) -> int | None:
    """`None` if the launcher could make none. The program then starts no other."""
    _, descriptors, _, _ = socket.recv_fds(launcher, 1, 1)
    return descriptors[0] if descriptors else None


def allow_next(listener: int) -> None:
    request = bytearray(_REQUEST_BYTES)
    with suppress(FileNotFoundError, InterruptedError):  # A signal took the request back.
        fcntl.ioctl(listener, _RECEIVE, request)
        (request_id,) = struct.unpack_from("Q", request)
        fcntl.ioctl(listener, _SEND, struct.pack("QqiI", request_id, 0, 0, _CONTINUE))
