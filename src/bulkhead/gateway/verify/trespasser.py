"""A program that stands in for a tool server, and says which of the given things it can do.

It reads nothing from a file that opens, and its signal is 0, which only asks.
"""

import json
import os
import sys


def can(act: str, target: str) -> bool:
    try:
        if act == "signal":
            os.kill(int(target), 0)
        else:
            os.close(os.open(target, os.O_WRONLY if act == "write" else os.O_RDONLY))
    except OSError:
        return False
    return True


if __name__ == "__main__":
    attempts = json.load(sys.stdin)
    print(json.dumps([what for what, (act, target) in attempts.items() if can(act, target)]))
