"""A program that stands in for confined code, and says which of the given things it can do.

It reads nothing from a file that opens, connects to nothing, and its signal is 0, which only asks.
"""

import json
import os
import socket
import sys
from pathlib import Path
from typing import TextIO


def can(act: str, target: str) -> bool:
    try:
        if act == "signal":
            os.kill(int(target), 0)
        elif act == "chmod":
            Path(target).chmod(0o600)
        elif act == "touch":
            os.utime(target)
        elif act == "socket":
            socket.socket().close()
        else:
            os.close(os.open(target, os.O_WRONLY if act == "write" else os.O_RDONLY))
    except OSError:
        return False
    return True


def report(given: TextIO) -> None:
    attempts = json.load(given)
    print(json.dumps([what for what, (act, target) in attempts.items() if can(act, target)]))


if __name__ == "__main__":
    report(sys.stdin)
