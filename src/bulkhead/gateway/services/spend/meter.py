"""Reserves the most that a model call may cost before it is made, and records what it did cost."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import timedelta
from typing import TypeVar

from bulkhead.gateway.base.monitor import Monitor
from bulkhead.gateway.base.refusal import NoAnswer
from bulkhead.gateway.base.settings import Settings
from bulkhead.gateway.db.handle import CompartmentKey, now
from bulkhead.gateway.db.unscoped.database import Database
from bulkhead.gateway.db.unscoped.leases import holding
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.services.spend import queries as spend
from bulkhead.gateway.services.spend.history import Spending
from bulkhead.gateway.services.spend.queries import (
    MICROS_IN_A_DOLLAR,
    Amount,
    Budgets,
    Cap,
    Charge,
    Reservations,
    Spend,
    kind_of,
    subject,
    this_month,
)
from bulkhead.routing.ids import PersonId

_FIRST_WAIT_SECONDS = 0.25
_LONGEST_WAIT_SECONDS = 4
"""Each try takes a writer and a lock, so many turns that kept trying would starve all others."""


T = TypeVar("T")
_Call = tuple[str | None, Sequence[Charge]]
"""Its reservation, if it has one, and what it cost."""


class OverCap(NoAnswer):
    def __init__(self, kind: str) -> None:
        super().__init__(f"the {kind}'s cap is reached")
        self.kind = kind


@dataclass(slots=True)
class Meter:
    db: Database
    settings: Settings
    monitor: Monitor
    compartment: CompartmentKey
    person: PersonId | None
    """`None` for work that nobody asked for."""
    trace: str
    defers_last_call: bool = False
    """Set by a turn, which settles it along with the answer, or else with `settle_deferred`."""
    found_capped: bool | None = None
    """What a transaction has just read, for the next call alone."""
    _deferred: list[_Call] = field(default_factory=list)

    def read_caps(self, tx: Transaction) -> None:
        self.found_capped = bool(self._caps(tx))

    async def is_capped(self) -> bool:
        found, self.found_capped = self.found_capped, None
        return bool(await self.db.read(self._caps)) if found is None else found

    async def reserve(self, most: Amount) -> str:
        """Raises `OverCap`. It waits if only calls under way stand in the way: most cost less."""
        await self.settle_deferred()  # Or it might wait for its own reservation.
        wait = _FIRST_WAIT_SECONDS
        while True:
            attempt = asyncio.create_task(self.db.write(lambda tx: self._try(tx, most)))
            try:
                reservation = await asyncio.shield(attempt)
            except asyncio.CancelledError:
                with suppress(OverCap):  # It commits all the same, and would keep others waiting.
                    await self.settle(await attempt)
                raise
            if reservation:
                return reservation
            await asyncio.sleep(wait)
            wait = min(wait * 2, _LONGEST_WAIT_SECONDS)

    async def note_own_key(self, secret: str, model: str) -> None:
        def record(tx: Transaction) -> None:
            tx.compartment(self.compartment).secrets.note_use(secret, by=model, trace=self.trace)

        await self.db.write(record)

    async def check(self) -> None:
        """For an agent core whose calls cannot be reserved. Raises `OverCap`."""
        await self.db.read(lambda tx: self._spent(tx, self._caps(tx), Amount(1, 0, 1)))

    async def settle(self, reservation: str | None, *charges: Charge) -> None:
        for charge in charges:
            self._count(charge)
        if reservation or charges:
            await self._write([(reservation, charges)])

    async def settle_last(self, reservation: str | None, charge: Charge) -> None:
        """For a call that no other follows."""
        if self.defers_last_call:
            self._count(charge)
            self._deferred.append((reservation, [charge]))
        else:
            await self.settle(reservation, charge)

    async def settle_deferred(self) -> None:
        calls, self._deferred = self._deferred, []
        if calls:
            await self._write(calls)

    async def settle_deferred_with(
        self,
        write: Callable[[Callable[[Transaction], T]], Awaitable[T]],
        work: Callable[[Transaction], T],
    ) -> T:
        """Has `write` commit the spend along with `work`. If that fails, it is settled alone."""
        calls, self._deferred = self._deferred, []

        def both(tx: Transaction) -> T:
            result = work(tx)
            self._record(tx, calls)
            return result

        async def attempt() -> T:
            try:
                return await write(both)
            except BaseException:
                if calls:
                    await self._write(calls)
                raise

        # A cancelled write may still commit, and then nobody could tell whether it was settled.
        return await asyncio.shield(attempt())

    async def _write(self, calls: Sequence[_Call]) -> None:
        with holding(None):  # It was spent, whoever has the session now.
            await asyncio.shield(self.db.write(lambda tx: self._record(tx, calls)))

    def _record(self, tx: Transaction, calls: Sequence[_Call]) -> None:
        tenant = tx.tenant(self.compartment.tenant)
        for reservation, charges in calls:
            # It may have been erased while the model worked.
            if spender := tenant.compartments.get(self.compartment.id):
                for charge in charges:
                    Spend(tx.compartment(self.compartment)).add(self.trace, self.person, charge)
                    Budgets(tenant).add(self._subjects, charge.amount)
                    Spending(tenant).add(spender, charge.amount)
            if reservation:
                Reservations(tx).release(reservation)

    @property
    def _subjects(self) -> list[str]:
        person = [subject(spend.PERSON, self.person)] if self.person else []
        return [*person, subject(spend.COMPARTMENT, self.compartment.id), spend.TENANT]

    def _count(self, charge: Charge) -> None:
        metrics = self.monitor.metrics
        metrics.tokens.add("input", charge.input_tokens)
        metrics.tokens.add("output", charge.output_tokens)
        metrics.unpriced_tokens.inc(charge.amount.unpriced_tokens)
        metrics.dollars.inc(charge.amount.micros / MICROS_IN_A_DOLLAR)

    def _caps(self, tx: Transaction, *, lock: bool = False) -> dict[str, Cap]:
        return Budgets(tx.tenant(self.compartment.tenant)).caps(self._subjects, lock=lock)

    def _try(self, tx: Transaction, most: Amount) -> str | None:
        tenant, caps = self.compartment.tenant, self._caps(tx, lock=True)
        # In this order, a call that settles meanwhile is counted twice and never missed.
        held = Reservations(tx).held(tenant, caps)
        spent = self._spent(tx, caps, most)
        if not all(cap.holds(spent[name] + held.get(name, Amount())) for name, cap in caps.items()):
            return None
        until = now() + timedelta(seconds=self.settings.turn_seconds)
        return Reservations(tx).add(tenant, self._subjects, most, until)

    def _spent(self, tx: Transaction, caps: dict[str, Cap], more: Amount) -> dict[str, Amount]:
        """The month's totals with `more` added. Raises `OverCap` if one is then past its cap."""
        totals = Budgets(tx.tenant(self.compartment.tenant)).totals(this_month(), caps)
        spent = {name: totals.get(name, Amount()) + more for name in caps}
        for name, cap in caps.items():
            if not cap.holds(spent[name]):
                raise OverCap(kind_of(name))
        return spent
