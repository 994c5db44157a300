"""A document as a flat list of runs: plain text that can be cut anywhere and keep its look."""

from dataclasses import dataclass
from enum import Enum, auto


class Style(Enum):
    BOLD = auto()
    ITALIC = auto()
    STRIKE = auto()


class Kind(Enum):
    TEXT = auto()
    CODE = auto()
    """An inline code span."""
    LINK = auto()
    CHANNEL = auto()
    """`<#ID>`, which both platforms show as the channel's name."""
    MARKER = auto()
    """The bullet or number that opens a list item."""


@dataclass(frozen=True, slots=True, kw_only=True, eq=False)
class Block:
    """A paragraph, heading or code block. Its runs share this one object."""

    spaced: bool = True
    """Whether a blank line comes before it."""
    quoted: bool = False
    depth: int = 0
    """How many lists it is in."""
    heading: int = 0
    fenced: bool = False
    language: str = ""


@dataclass(frozen=True, slots=True)
class Run:
    text: str
    block: Block
    kind: Kind = Kind.TEXT
    styles: frozenset[Style] = frozenset()
    url: str = ""
