"""What differs between one platform's markup and another's."""

import re
from collections.abc import Mapping
from typing import Protocol

from bulkhead.adapters.markdown.runs import Style

INVISIBLE = "\N{ZERO WIDTH SPACE}"
"""Keeps apart two characters that would mean something together."""


def utf16_length(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2


class Target(Protocol):
    limit: int
    """The most that `size` may give for a piece."""
    marks: Mapping[Style, str]
    marks_need_boundary: bool
    """Whether emphasis fails when it touches a word."""
    bullet: str
    indent: str
    quote: str
    headings: int
    """How many levels it has. Deeper ones are bold."""
    mention: re.Pattern[str]
    """The `@` of whatever could notify somebody."""
    live_link: re.Pattern[str]
    """The character that makes the platform see a link."""

    def size(self, piece: str) -> int:
        """By the platform's own units, scaled so that `limit` letters of English just fit."""

    def text(self, text: str) -> str:
        """Part of one line, to be shown as it is."""

    def code(self, text: str) -> str: ...

    def code_block(self, text: str, language: str) -> str: ...

    def link(self, label: str, url: str) -> str: ...
