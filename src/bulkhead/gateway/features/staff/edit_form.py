"""Spreads an answer over the fields of a form, and puts it together again."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from bulkhead.adapters.commands import Field

NAMES = ("text", "text2", "text3", "text4", "text5")
"""Discord shows five fields at most."""
EMPTY = Field(NAMES[0], "What to send")

_PART = EMPTY.max_length - 300
"""It leaves room to add some words."""
_BREAKS = (re.compile(r"\s*\n\n\s*"), re.compile(r"\s*\n\s*"), re.compile(r"\s+"))


@dataclass(frozen=True, slots=True)
class _Part:
    gap: str
    """The white space before it, which a form would trim."""
    text: str


def fields_for(answer: str) -> tuple[Field, ...]:
    """None at all if it is too long for a form."""
    parts = _parts(answer)
    if len(parts) > len(NAMES):
        return ()
    if len(parts) == 1:
        return (Field(EMPTY.name, EMPTY.label, parts[0].text),)
    return tuple(
        Field(name, f"{EMPTY.label}, part {number} of {len(parts)}", part.text, required=False)
        for number, (name, part) in enumerate(zip(NAMES, parts, strict=False), start=1)
    )


def edited(answer: str, values: Mapping[str, str]) -> str:
    """A field that was emptied is left out."""
    filled = zip(NAMES, _parts(answer), strict=False)
    return "".join(part.gap + values[name] for name, part in filled if name in values).strip()


def _parts(answer: str) -> list[_Part]:
    parts, gap, rest = [], "", answer.strip()
    while len(rest) > _PART:
        end = _end_of_part(rest)
        text, following = rest[:end].rstrip(), rest[end:].lstrip()
        parts.append(_Part(gap, text))
        gap, rest = rest[len(text) : -len(following)], following
    return [*parts, _Part(gap, rest)]


def _end_of_part(text: str) -> int:
    """After a paragraph if one ends late enough, or else after a line, or a word."""
    for pattern in _BREAKS:
        if found := list(pattern.finditer(text, _PART * 2 // 3, _PART)):
            return found[-1].start()
    return _PART
