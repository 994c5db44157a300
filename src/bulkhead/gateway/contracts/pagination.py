"""Cuts a long list into pages, which the viewer turns with `?page=`."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self, TypeVar

from bulkhead.gateway.contracts.pages import Visit

T = TypeVar("T")


def number_in(visit: Visit, name: str) -> int | None:
    """`None` for anything but a whole number that a database can hold."""
    text = visit.parameter(name)
    return int(text) if re.fullmatch("[0-9]{1,18}", text) else None


@dataclass(frozen=True, slots=True)
class Pagination:
    number: int
    size: int
    total: int

    @classmethod
    def asked_for(cls, visit: Visit, total: int, size: int = 50) -> Self:
        """Or the nearest that there is."""
        last = -(-total // size)
        return cls(max(min(number_in(visit, "page") or 1, last), 1), size, total)

    @property
    def offset(self) -> int:
        return (self.number - 1) * self.size

    @property
    def end(self) -> int:
        return min(self.offset + self.size, self.total)

    @property
    def rows(self) -> range:
        return range(self.offset, self.end)

    def of(self, items: Sequence[T]) -> Sequence[T]:
        return items[self.offset : self.end]
