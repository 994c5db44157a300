"""Lays out the picture of walls: compartments down the left, and shared blocks down the right."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import mean

from bulkhead.gateway.web.console.figures.grouping import Group, SharedBlock, Sharing, Tie

_ROW = 84
_BETWEEN_BLOCKS = 60
_WRITES_ABOVE_READS = 14


@dataclass(frozen=True, slots=True)
class Line:
    tie: Tie
    at_group: int
    at_block: int


@dataclass(frozen=True, slots=True)
class Row:
    group: Group
    y: int
    """Of its middle."""
    lines: list[Line]


@dataclass(frozen=True, slots=True)
class Picture:
    rows: list[Row]
    blocks: dict[SharedBlock, int]
    height: int

    @property
    def has_uncertain_lines(self) -> bool:
        return any(not line.tie.is_certain for row in self.rows for line in row.lines)


def lay_out(groups: Sequence[Group], sharing: Sharing) -> Picture:
    middles = [number * _ROW + _ROW // 2 for number in range(len(groups))]
    drawn = [sharing.as_drawn(group.ties) for group in groups]
    holders: dict[SharedBlock, list[int]] = {}
    for ties, y in zip(drawn, middles, strict=True):
        for tie in ties:
            holders.setdefault(tie.block, []).append(y)
    height = max(len(groups) * _ROW, len(holders) * _BETWEEN_BLOCKS)
    blocks = _spread({block: round(mean(ys)) for block, ys in holders.items()}, height)

    def line(tie: Tie, y: int) -> Line:
        shift = _WRITES_ABOVE_READS // 2 * (-1 if tie.writes else 1)
        return Line(tie, y + shift, blocks[tie.block] + shift)

    rows = [
        Row(group, y, [line(tie, y) for tie in ties])
        for group, ties, y in zip(groups, drawn, middles, strict=True)
    ]
    return Picture(rows, blocks, height)


def _spread(wishes: dict[SharedBlock, int], height: int) -> dict[SharedBlock, int]:
    """Each as near to the middle of its holders as its neighbours allow."""
    placed, highest = {}, _BETWEEN_BLOCKS // 2
    for number, block in enumerate(sorted(wishes, key=lambda block: wishes[block])):
        lowest = height - (len(wishes) - number) * _BETWEEN_BLOCKS + _BETWEEN_BLOCKS // 2
        placed[block] = min(max(wishes[block], highest), lowest)
        highest = placed[block] + _BETWEEN_BLOCKS
    return placed
