"""Runs a program with BULKHEAD naming a `bulkhead` whose short commands start at once.

Each command spends a second on the same imports, and the acceptance tests give 150 commands.
So one process makes those imports and forks for each. That would hide a module that read the
environment as it was imported, which is left to the tests that start the real command. A fork gets
none of its caller's signals, so `serve` and `worker` are the installed command itself.
"""

import gc
import json
import os
import signal
import socket
import sys
from pathlib import Path

INSTALLED = Path(sys.executable).with_name("bulkhead")
STREAMS = (0, 1, 2)
LONGEST_REQUEST = 2**16
WHOLE_MESSAGES = socket.SOCK_SEQPACKET  # So one read gets one whole request.


def run_program(program: list[str]) -> int:
    import subprocess
    from tempfile import TemporaryDirectory

    with TemporaryDirectory() as folder, socket.socket(socket.AF_UNIX, WHOLE_MESSAGES) as listener:
        address, command = Path(folder, "socket"), Path(folder, "bulkhead")
        listener.bind(str(address))
        listener.listen()
        ask_line = f'"{sys.executable}" -I -S "{Path(__file__).absolute()}" --ask "{address}"'
        command.write_text(f'#!/bin/sh\nexec {ask_line} "$@"\n')
        command.chmod(0o700)
        server = subprocess.Popen([sys.executable, __file__, "--fork"], stdin=listener)
        try:
            return subprocess.call(program, env=os.environ | {"BULKHEAD": str(command)})
        finally:
            server.terminate()


def ask(address: str, words: list[str]) -> int:
    if words[:1] in (["serve"], ["worker"]):
        os.execv(INSTALLED, [INSTALLED, *words])
    with socket.socket(socket.AF_UNIX, WHOLE_MESSAGES) as server:
        server.connect(address)
        request = json.dumps([words, str(Path.cwd()), dict(os.environ)])
        socket.send_fds(server, [request.encode()], STREAMS)
        return int(server.recv(16))


def fork_for_each_command() -> None:
    """Returns only in a child, which then has its caller's arguments, folder and streams."""
    listener = socket.socket(fileno=os.dup(0))
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # Ended children need no waiting for.
    while True:
        caller, _ = listener.accept()
        if not os.fork():
            break
        caller.close()
    listener.close()
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    request, streams, _, _ = socket.recv_fds(caller, LONGEST_REQUEST, len(STREAMS))
    if command := os.fork():  # The parent stays, to tell the caller how the command ended.
        _, status = os.waitpid(command, 0)
        caller.sendall(b"%d" % os.waitstatus_to_exitcode(status))
        os._exit(0)
    caller.close()
    words, folder, variables = json.loads(request)
    for theirs, ours in zip(streams, STREAMS, strict=True):
        os.dup2(theirs, ours)
        os.close(theirs)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(variables)
    sys.argv = [str(INSTALLED), *words]


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["--ask", address, *words]:
            sys.exit(ask(address, words))
        case ["--fork"]:
            gc.disable()  # As `main` does for its imports.
            import bulkhead.gateway.cli.session  # noqa: F401 (every command imports it)
            from bulkhead.gateway.cli import main

            fork_for_each_command()
            main()
        case program:
            sys.exit(run_program(program))
