"""Where a long document is best cut."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate

import regex

from bulkhead.adapters.markdown.runs import Kind, Run

_LINE = re.compile(r"\n")
_SENTENCE = re.compile(r"""[.!?]["')”]* +|[。！？]+[」』）]*""")
_WORD = re.compile(r"\s+")
_GRAPHEME = regex.compile(r"\X")


class Tape:
    """Runs laid end to end, and addressed by the offsets of their text."""

    def __init__(self, runs: list[Run]) -> None:
        self._runs = runs
        self._text = "".join(run.text for run in runs)
        self._starts = [0, *accumulate(len(run.text) for run in runs)]

    def __len__(self) -> int:
        return len(self._text)

    def between(self, start: int, end: int) -> Iterator[Run]:
        for index in range(self._index_at(start), bisect_left(self._starts, end)):
            run, offset = self._runs[index], self._starts[index]
            text = run.text[max(start - offset, 0) : end - offset]
            if text == run.text:
                yield run
            else:
                yield replace(run, text=text, kind=Kind.TEXT if _is_token(run) else run.kind)

    def best_cut(self, start: int, end: int) -> int:
        """An offset after `start` and no later than `end`."""
        if end >= len(self):
            return len(self)
        half = (start + end) // 2
        for candidates in self._cuts_from_best_to_worst(half, end):
            for cut in reversed(candidates):
                if self._is_clean(cut):
                    return cut
        # One more character shows whether the last grapheme is whole. It is a copy, since to
        # pair up a flag the pattern looks back over every flag before it.
        window = self._text[start : end + 1]
        graphemes = [start + found.start() for found in _GRAPHEME.finditer(window)][1:]
        clean = (cut for cut in reversed(graphemes) if self._is_clean(cut))
        return next(clean, graphemes[-1] if graphemes else end)

    def _cuts_from_best_to_worst(self, start: int, end: int) -> Iterator[list[int]]:
        def after(pattern: re.Pattern[str]) -> list[int]:
            return [found.end() for found in pattern.finditer(self._text, start, end)]

        blocks = {
            self._starts[index]: self._runs[index].block
            for index in range(self._index_at(start) + 1, self._index_at(end) + 1)
            if self._runs[index].block is not self._runs[index - 1].block
        }
        yield [offset for offset, block in blocks.items() if block.spaced]
        yield list(blocks)
        yield after(_LINE)
        yield after(_SENTENCE)
        yield after(_WORD)

    def _is_clean(self, cut: int) -> bool:
        """Not inside a link or code span, nor between a heading or marker and what it opens."""
        left, right = self._runs[self._index_at(cut - 1)], self._runs[self._index_at(cut)]
        if left.block is not right.block:
            return not left.block.heading
        if left is right:
            return left.kind is Kind.TEXT
        return left.kind is not Kind.MARKER

    def _index_at(self, offset: int) -> int:
        return bisect_right(self._starts, offset) - 1


def _is_token(run: Run) -> bool:
    """Whether a part of it would mean nothing, or something else."""
    return run.kind in (Kind.CHANNEL, Kind.MARKER) or run.text == run.url
