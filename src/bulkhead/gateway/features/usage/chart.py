"""Lays out a bar chart of spend."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import count

from bulkhead.gateway.services.spend.queries import MICROS_IN_A_DOLLAR, Amount

_GRID_LINES = 4
_MOST_LABELS = 5
"""As many as fit under it on a phone."""


@dataclass(frozen=True, slots=True)
class Bar:
    label: str
    amount: Amount
    share: float
    """Of the chart's height."""
    is_labelled: bool


@dataclass(frozen=True, slots=True)
class Chart:
    bars: list[Bar]
    grid: dict[str, float]
    """Each line's label, and its share of the height."""


def chart(amounts: Mapping[str, Amount], *, in_tokens: bool) -> Chart:
    values = [amount.tokens if in_tokens else amount.micros for amount in amounts.values()]
    step = _round_step(max(values))
    lines = max(-(-max(values) // step), 1)
    label = _tokens if in_tokens else _dollars
    every = -(-len(values) // _MOST_LABELS)
    bars = [
        Bar(name, amount, value / (step * lines), is_labelled=number % every == every // 2)
        for number, ((name, amount), value) in enumerate(zip(amounts.items(), values, strict=True))
    ]
    return Chart(bars, {label(step * line): line / lines for line in range(lines + 1)})


def _round_step(highest: int) -> int:
    """The least of 1, 2, 5, 10, 20 and so on with which the grid reaches `highest`."""
    steps = (digit * 10**power for power in count() for digit in (1, 2, 5))
    return int(next(step for step in steps if step * _GRID_LINES >= highest))


def _dollars(micros: int) -> str:
    whole, part = divmod(micros, MICROS_IN_A_DOLLAR)
    return f"${whole:,}" + (f".{f'{part:06}'.rstrip('0'):0<2}" if part else "")


def _tokens(number: int) -> str:
    for size, letter in ((10**9, "B"), (10**6, "M"), (10**3, "k")):
        if number >= size:
            return f"{number / size:g}{letter}"
    return str(number)
