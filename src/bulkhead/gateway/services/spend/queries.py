"""What model calls cost: each call in its compartment, and the month's totals and caps."""

from collections.abc import Collection
from dataclasses import asdict, dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, Row, Table, func

from bulkhead.gateway.db import walled
from bulkhead.gateway.db.handle import CompartmentTopic, TenantTopic, Topic, new_id, now
from bulkhead.gateway.db.queries.audit import Audit, AuditKind
from bulkhead.gateway.db.tables.spend import caps, reservations, spend, spend_totals
from bulkhead.gateway.db.walled import listed
from bulkhead.routing.ids import PersonId, TenantId

MICROS_IN_A_DOLLAR = 1_000_000
_UNPRICED_MICROS = 10
"""Under a cap in dollars alone, a token with no known price counts as this: $10 a million."""

TENANT, COMPARTMENT, PERSON = "tenant", "compartment", "person"
"""The kinds of subject. Alone, each names the cap for all of its kind that have none."""

_CAPS = walled.select(caps).where(caps.c.subject.in_(listed("names"))).order_by(caps.c.subject)
_CAPS_LOCKED = _CAPS.with_for_update()


def subject(kind: str, owner: str) -> str:
    return f"{kind}:{owner}"


def kind_of(subject: str) -> str:
    return subject.partition(":")[0]


def this_month() -> str:
    return f"{now():%Y-%m}"


@dataclass(frozen=True, slots=True)
class Amount:
    tokens: int = 0
    unpriced_tokens: int = 0
    micros: int = 0

    def __add__(self, other: "Amount") -> "Amount":
        return Amount(
            self.tokens + other.tokens,
            self.unpriced_tokens + other.unpriced_tokens,
            self.micros + other.micros,
        )

    def __sub__(self, other: "Amount") -> "Amount":
        return self + Amount(-other.tokens, -other.unpriced_tokens, -other.micros)


@dataclass(frozen=True, slots=True)
class Charge:
    """One model's calls."""

    model: str
    input_tokens: int
    output_tokens: int
    micros: int | None
    """`None` if the model has no known price."""

    @property
    def amount(self) -> Amount:
        tokens = self.input_tokens + self.output_tokens
        return Amount(tokens, tokens if self.micros is None else 0, self.micros or 0)


@dataclass(frozen=True, slots=True)
class Cap:
    """For a calendar month, in UTC. With neither figure, there is no limit."""

    micros: int | None = None
    tokens: int | None = None

    def holds(self, amount: Amount) -> bool:
        return all(used <= most for used, most in self._measures(amount))

    def share(self, amount: Amount) -> float:
        """How much of it is used, by the figure that is nearest to its limit."""
        return max((used / most if most else 1 for used, most in self._measures(amount)), default=0)

    def _measures(self, amount: Amount) -> list[tuple[int, int]]:
        unpriced = amount.unpriced_tokens * _UNPRICED_MICROS if self.tokens is None else 0
        measures = [(amount.micros + unpriced, self.micros), (amount.tokens, self.tokens)]
        return [(used, most) for used, most in measures if most is not None]


class Spend(CompartmentTopic):
    def add(self, trace: str, person: PersonId | None, charge: Charge) -> None:
        self._db.insert(
            spend,
            trace=trace,
            person_id=person,
            month=this_month(),
            made_at=now(),
            **asdict(charge),
        )

    def of_run(self, trace: str) -> list[Charge]:
        return self._by_model(spend.c.trace == trace)

    def of_month(self, month: str) -> list[Charge]:
        return self._by_model(spend.c.month == month)

    def _by_model(self, condition: ColumnElement[bool]) -> list[Charge]:
        sums = _sums(spend, ["input_tokens", "output_tokens", "micros"])
        query = self._db.select(spend, spend.c.model, *sums).where(condition)
        query = query.group_by(spend.c.model, spend.c.micros.is_(None)).order_by(spend.c.model)
        return [
            Charge(
                row.model,
                int(row.input_tokens),
                int(row.output_tokens),
                None if row.micros is None else int(row.micros),
            )
            for row in self._db.run(query)
        ]


class Budgets(TenantTopic):
    """A tenant's caps and totals."""

    def written(self, name: str) -> Cap | None:
        row = self._db.find(caps, subject=name).first()
        return Cap(row.micros, row.tokens) if row else None

    def all_written(self) -> dict[str, Cap]:
        rows = self._db.run(self._db.select(caps).order_by(caps.c.subject))
        return {row.subject: Cap(row.micros, row.tokens) for row in rows}

    def set_cap(self, name: str, cap: Cap) -> None:
        self._db.upsert(caps, subject=name, **asdict(cap))
        Audit(self._db).record(AuditKind.ADMIN, "cap.set", subject=name, **asdict(cap))

    def caps(self, subjects: Collection[str], *, lock: bool = False) -> dict[str, Cap]:
        """For those that have one. `lock` holds off other reservations against them."""
        names = {*subjects, *map(kind_of, subjects)}
        rows = self._db.run(_CAPS_LOCKED if lock else _CAPS, {"names": list(names)})
        found = {row.subject: Cap(row.micros, row.tokens) for row in rows}
        applying = {name: found.get(name) or found.get(kind_of(name)) for name in subjects}
        return {name: cap for name, cap in applying.items() if cap and cap != Cap()}

    def totals(self, month: str, subjects: Collection[str] | None = None) -> dict[str, Amount]:
        query = self._db.select(spend_totals).where(spend_totals.c.month == month)
        if subjects is not None:
            query = query.where(spend_totals.c.subject.in_(subjects))
        return {row.subject: _amount(row) for row in self._db.run(query)}

    def add(self, subjects: Collection[str], amount: Amount) -> None:
        # In one order, so that two writers cannot deadlock.
        keys = [{"month": this_month(), "subject": name} for name in sorted(subjects)]
        self._db.add_to(spend_totals, asdict(amount), *keys)


class Reservations(Topic):
    """The most that each call under way may cost."""

    def add(
        self, tenant: TenantId, subjects: Collection[str], amount: Amount, until: datetime
    ) -> str:
        reservation = new_id()
        shared = {"id": reservation, "tenant_id": tenant, "expires_at": until, **asdict(amount)}
        self._db.insert_many(reservations, [shared | {"subject": name} for name in subjects])
        return reservation

    def held(self, tenant: TenantId, subjects: Collection[str]) -> dict[str, Amount]:
        query = (
            self._db.select(
                reservations, reservations.c.subject, *_sums(reservations, asdict(Amount()))
            )
            .where(reservations.c.tenant_id == tenant, reservations.c.subject.in_(subjects))
            .where(reservations.c.expires_at > now())
            .group_by(reservations.c.subject)
        )
        return {row.subject: _amount(row) for row in self._db.run(query)}

    def release(self, reservation: str) -> None:
        self._db.remove(reservations, id=reservation)

    def release_all(self) -> None:
        self._db.run(self._db.delete(reservations))


def _sums(table: Table, names: Collection[str]) -> list[ColumnElement[Any]]:
    return [func.sum(table.c[name]).label(name) for name in names]


def _amount(row: Row[Any]) -> Amount:
    return Amount(int(row.tokens), int(row.unpriced_tokens), int(row.micros))
