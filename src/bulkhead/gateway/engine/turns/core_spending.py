"""Holds an operator's agent core, which calls models by itself, to the spending caps."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from bulkhead.gateway.services.spend.meter import Meter, OverCap
from bulkhead.gateway.services.spend.prices import charge_for_tokens
from bulkhead.gateway.services.spend.queries import Charge


class CoreSpending:
    def __init__(self, meter: Meter) -> None:
        self._meter = meter
        self._reservations: list[str] = []
        self._settling: list[asyncio.Task[None]] = []
        self._over: OverCap | None = None

    @asynccontextmanager
    async def metering(self) -> AsyncIterator[None]:
        await self._meter.check()
        try:
            yield
        finally:
            await asyncio.shield(self._close())

    async def reserve(self, model: str, input_tokens: int, output_tokens: int) -> None:
        """Raises `OverCap`."""
        await self._settled()
        if await self._meter.is_capped():
            most = charge_for_tokens(model, input_tokens, output_tokens)
            self._reservations.append(await self._meter.reserve(most.amount))

    def record(self, model: str, input_tokens: int, output_tokens: int) -> None:
        """Raises `OverCap` if an earlier call had used up a cap. This one is charged even so."""
        reservation = self._reservations.pop(0) if self._reservations else None
        charge = charge_for_tokens(model, input_tokens, output_tokens)
        self._settling.append(asyncio.create_task(self._settle(reservation, charge)))
        if self._over and not reservation:
            raise self._over

    async def check(self) -> None:
        """Before a tool call or an effect, which would lead to more calls. Raises `OverCap`."""
        await self._settled()
        if self._over:
            raise self._over

    async def _settle(self, reservation: str | None, charge: Charge) -> None:
        await self._meter.settle(reservation, charge)
        try:
            await self._meter.check()
        except OverCap as over:
            self._over = over

    async def _settled(self) -> None:
        await asyncio.shield(asyncio.gather(*self._settling))

    async def _close(self) -> None:
        await self._settled()
        for unused in self._reservations:
            await self._meter.settle(unused)
