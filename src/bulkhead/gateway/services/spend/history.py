"""A tenant's spend over time. Given a space, it counts only the team compartments made there."""

from dataclasses import asdict
from typing import Any

from sqlalchemy import ColumnElement, Row, func

from bulkhead.gateway.db.handle import Topic, now
from bulkhead.gateway.db.queries.catalogue import teams_of
from bulkhead.gateway.db.tables.spend import spend_totals
from bulkhead.gateway.db.tables.spend_days import spend_days
from bulkhead.gateway.db.tables.tenant import compartments
from bulkhead.gateway.services.spend.queries import COMPARTMENT, Amount, subject
from bulkhead.routing.bindings import Compartment
from bulkhead.routing.ids import CompartmentId
from bulkhead.routing.places import Space

_SUMS = [func.sum(spend_days.c[name]).label(name) for name in asdict(Amount())]


class Spending(Topic):
    def add(self, spender: Compartment, amount: Amount) -> None:
        key = {
            "day": now().date().isoformat(),
            "made_in": str(spender.made_in),
            "personal": bool(spender.owner),
        }
        self._db.add_to(spend_days, asdict(amount), key)

    def over_time(self, space: Space | None, first: str) -> dict[str, Amount]:
        """By the day if `first` is like `2030-01-31`, or by the month if it is like `2030-01`."""
        period = func.substr(spend_days.c.day, 1, len(first)).label("period")
        query = self._db.select(spend_days, period, *_SUMS).where(spend_days.c.day >= first)
        rows = self._db.run(query.where(*_spent_in(space)).group_by("period"))
        return {row.period: _amount(row) for row in rows}

    def personal(self, month: str) -> Amount:
        """All personal compartments together."""
        query = self._db.select(spend_days, *_SUMS).where(spend_days.c.personal)
        return _amount(self._db.run(query.where(spend_days.c.day.startswith(month))).one())

    def biggest(self, space: Space | None, month: str, limit: int) -> dict[CompartmentId, Amount]:
        """The team compartments that spent most, the biggest first."""
        totals = spend_totals.c
        spender = func.substr(totals.subject, len(subject(COMPARTMENT, "")) + 1)
        query = (
            self._db.select(spend_totals, spend_totals, compartments.c.id)
            .join(compartments, compartments.c.id == spender)
            .where(*self._db.own(compartments), *teams_of(space), totals.month == month)
            .where(totals.subject.startswith(subject(COMPARTMENT, "")))
            .order_by(totals.micros.desc(), totals.tokens.desc(), compartments.c.name)
        )
        return {row.id: _amount(row) for row in self._db.run(query.limit(limit))}


def _spent_in(space: Space | None) -> list[ColumnElement[bool]]:
    return [spend_days.c.made_in == str(space), ~spend_days.c.personal] if space else []


def _amount(row: Row[Any]) -> Amount:
    return Amount(int(row.tokens or 0), int(row.unpriced_tokens or 0), int(row.micros or 0))
