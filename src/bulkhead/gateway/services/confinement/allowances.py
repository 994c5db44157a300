"""What a supervised program may use, and how it ended."""

from dataclasses import dataclass
from enum import Enum, auto


class Limit(Enum):
    TIME = auto()
    MEMORY = auto()
    PROCESSES = auto()
    DISK = auto()
    OUTPUT = auto()


@dataclass(frozen=True, slots=True, kw_only=True)
class Allowance:
    seconds: float
    memory_bytes: int
    processes: int
    """At once. A thread counts as one."""
    disk_bytes: int
    output_bytes: int


@dataclass(frozen=True, slots=True)
class Outcome:
    status: int
    output: bytes
    """Its standard output and error, in the order of writing."""
    passed: Limit | None
