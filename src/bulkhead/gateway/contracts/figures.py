"""What a feature adds to a compartment's monthly report: numbers, and never what was said."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from typing import Any

from sqlalchemy import Column, ColumnElement, Text, cast, func

from bulkhead.gateway.contracts.pages import OpenCompartment
from bulkhead.gateway.db.handle import now
from bulkhead.gateway.db.queries.claims import KEPT_FOR
from bulkhead.gateway.db.stores import CompartmentStore, TenantStore
from bulkhead.gateway.db.tables.audit import audit

Store = CompartmentStore | TenantStore


@dataclass(frozen=True, slots=True, order=True)
class Month:
    """A calendar month, in UTC."""

    start: datetime

    @classmethod
    def of(cls, day: date) -> "Month":
        return cls(datetime.combine(day.replace(day=1), time(), UTC))

    def __str__(self) -> str:
        return f"{self.start:%Y-%m}"

    @property
    def name(self) -> str:
        return f"{self.start:%B %Y}"

    @property
    def next(self) -> "Month":
        return Month.of(self.start + timedelta(days=31))

    @property
    def days(self) -> list[date]:
        length = (self.next.start - self.start).days
        return [self.start.date() + timedelta(days=number) for number in range(length)]

    @property
    def may_lack_runs(self) -> bool:
        """Old runs are pruned, so a count of them could be too low."""
        return self.start < now() - KEPT_FOR

    def count(self, store: Store, when: Column[Any], *only: ColumnElement[bool]) -> dict[date, int]:
        """The rows of `when`'s table, by day."""
        return self.total(store, when, func.count(), *only)

    def total(
        self, store: Store, when: Column[Any], of: ColumnElement[Any], *only: ColumnElement[bool]
    ) -> dict[date, int]:
        """`of` is an aggregate, such as a sum."""
        day = cast(func.date(when), Text).label("day")
        query = store.select(when.table, day, of.label("amount"))
        query = query.where(when >= self.start, when < self.next.start)
        rows = store.run(query.where(*only).group_by("day"))
        return {date.fromisoformat(row.day): int(row.amount or 0) for row in rows}

    def count_audited(
        self, opened: OpenCompartment, kind: str, action: str, *only: ColumnElement[bool]
    ) -> dict[date, int]:
        """The audit record is never pruned, so this holds for any month."""
        its_own = audit.c.compartment_id == opened.compartment.id
        wanted = (audit.c.kind == kind, audit.c.action == action, *only)
        return self.count(opened.tenant, audit.c.at, its_own, *wanted)


def counted_since(opened: OpenCompartment) -> date:
    """The day on which it was made or imported. An earlier month would show false zeros."""
    query = opened.tenant.select(audit, func.min(audit.c.at))
    first = opened.tenant.run(query.where(audit.c.compartment_id == opened.compartment.id)).scalar()
    return (first or now()).date()


@dataclass(frozen=True, slots=True)
class Measured:
    value: str | None
    """`None` if there is none to give, and then the note says why."""
    note: str = ""
    by_day: Mapping[date, int] | None = None
    """Plotted as bars."""
    write: Callable[[int], str] = "{:,}".format
    """Writes one of those numbers."""
    part: float | None = None
    """From 0 to 1, and plotted as a gauge."""

    @classmethod
    def counts(cls, by_day: Mapping[date, int]) -> "Measured":
        return cls(f"{sum(by_day.values()):,}", by_day=by_day)

    @classmethod
    def share(cls, some: int, whole: int, note: str) -> "Measured":
        return cls(f"{some / whole:.0%}", note, part=some / whole)


@dataclass(frozen=True, slots=True)
class Figure:
    label: str
    position: int
    measure: Callable[[OpenCompartment, Month], Measured]
