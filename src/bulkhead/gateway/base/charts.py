"""Lays out a bar chart."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import count

_GRID_LINES = 4
_MOST_LABELS = 5
"""As many as fit under it on a phone."""


@dataclass(frozen=True, slots=True)
class Bar:
    label: str
    value: str
    share: float
    """Of the chart's height."""
    is_labelled: bool


@dataclass(frozen=True, slots=True)
class Chart:
    bars: list[Bar]
    grid: dict[str, float]
    """Each line's label, and its share of the height."""


def chart(values: Mapping[str, int], write: Callable[[int], str]) -> Chart:
    highest = max(values.values())
    step = _round_step(highest)
    lines = max(-(-highest // step), 1)
    every = -(-len(values) // _MOST_LABELS)
    bars = [
        Bar(name, write(value), value / (step * lines), is_labelled=number % every == every // 2)
        for number, (name, value) in enumerate(values.items())
    ]
    return Chart(bars, {write(step * line): line / lines for line in range(lines + 1)})


def in_dollars(micros: int) -> str:
    whole, part = divmod(micros, 10**6)
    return f"${whole:,}" + (f".{f'{part:06}'.rstrip('0'):0<2}" if part else "")


def shortened(number: int) -> str:
    for size, letter in ((10**9, "B"), (10**6, "M"), (10**3, "k")):
        if number >= size:
            return f"{number / size:g}{letter}"
    return str(number)


def _round_step(highest: int) -> int:
    """The least of 1, 2, 5, 10, 20 and so on with which the grid reaches `highest`."""
    steps = (digit * 10**power for power in count() for digit in (1, 2, 5))
    return int(next(step for step in steps if step * _GRID_LINES >= highest))
