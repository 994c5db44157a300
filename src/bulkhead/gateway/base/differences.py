"""What changed between two versions of a text."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Literal

_WORD = re.compile(r"\S+|\s+")
_MOST_WORDS_COMPARED = 300
"""Comparing can take time in the cube of this, so longer changes are shown as whole lines."""
_MOST_LINES_COMPARED = 300
_LINES_AROUND = 2


@dataclass(frozen=True, slots=True)
class Piece:
    kind: Literal["kept", "added", "removed", "skipped"]
    text: str


def differences(old: str, new: str) -> list[Piece]:
    """Line by line, and inside changed lines word by word."""
    before, after = old.splitlines(keepends=True), new.splitlines(keepends=True)
    pieces: list[Piece] = []
    for was, now in _aligned(before, after, _MOST_LINES_COMPARED):
        if was == now:
            pieces += _shortened(was)
        else:
            pieces += _by_word("".join(was), "".join(now))
    return [piece for piece in pieces if piece.text]


def _by_word(old: str, new: str) -> Iterator[Piece]:
    for was, now in _aligned(_WORD.findall(old), _WORD.findall(new), _MOST_WORDS_COMPARED):
        if was == now:
            yield Piece("kept", "".join(was))
        else:
            yield Piece("removed", "".join(was))
            yield Piece("added", "".join(now))


def _aligned(
    old: Sequence[str], new: Sequence[str], most: int
) -> Iterator[tuple[Sequence[str], Sequence[str]]]:
    """Stretches that are the same in both, and stretches that are not."""
    start = _in_common(old, new)
    end = _in_common(old[start:][::-1], new[start:][::-1])
    was, now = old[start : len(old) - end], new[start : len(new) - end]
    yield old[:start], new[:start]
    if max(len(was), len(now)) > most:
        yield was, now
    else:
        # A match of nothing but a space would cut one change into many.
        for _, i1, i2, j1, j2 in SequenceMatcher(str.isspace, was, now).get_opcodes():
            yield was[i1:i2], now[j1:j2]
    yield old[len(old) - end :], new[len(new) - end :]


def _in_common(old: Sequence[str], new: Sequence[str]) -> int:
    differing = (n for n, (was, now) in enumerate(zip(old, new, strict=False)) if was != now)
    return next(differing, min(len(old), len(new)))


def _shortened(lines: Sequence[str]) -> list[Piece]:
    skipped = len(lines) - 2 * _LINES_AROUND
    if skipped < 2:
        return [Piece("kept", "".join(lines))]
    return [
        Piece("kept", "".join(lines[:_LINES_AROUND])),
        Piece("skipped", f"{skipped:,} unchanged lines\n"),
        Piece("kept", "".join(lines[-_LINES_AROUND:])),
    ]
