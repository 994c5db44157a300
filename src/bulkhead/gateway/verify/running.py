"""One verification, from the copy to its findings."""

import asyncio
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import aclosing, closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from bulkhead.gateway.db.handle import now
from bulkhead.gateway.db.unscoped.database import Database
from bulkhead.gateway.db.unscoped.scratch import Scratch
from bulkhead.gateway.db.unscoped.snapshots import snapshot
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.operations.tables import every_table
from bulkhead.gateway.verify.bench import Bench
from bulkhead.gateway.verify.canaries import Home
from bulkhead.gateway.verify.copying import copy_to_verify
from bulkhead.gateway.verify.doorways import Doorways
from bulkhead.gateway.verify.expecting import Stopped
from bulkhead.gateway.verify.layout import Layout
from bulkhead.gateway.verify.loosening import add_fallbacks, loosen, resume_all
from bulkhead.gateway.verify.outcome import Outcome
from bulkhead.gateway.verify.overhearing import overhearing
from bulkhead.gateway.verify.places import ProbePlace, Survey
from bulkhead.gateway.verify.planting import Planter
from bulkhead.gateway.verify.probes import Probes, closed_by
from bulkhead.gateway.verify.programs import try_programs
from bulkhead.gateway.verify.workbench import try_workbench
from bulkhead.routing.ids import TenantId
from bulkhead.routing.places import Place, PlaceKind
from bulkhead.routing.roles import Tenant

Track = Callable[[Sequence[Any], str], Iterable[Any]]
"""Yields the items of one stage, and may show how far that has got."""

_NARROWEST_FIRST = list(reversed(PlaceKind))


def verify(
    live: Database,
    tenants: Collection[TenantId],
    focus: Home | None = None,
    track: Track = lambda items, stage: items,
    state: Path | None = None,
) -> Outcome:
    """It only reads `live`. Each place of `focus` gets every probe.

    `state` is `BULKHEAD_HOME`, which no tool server's program may open.
    """

    async def run() -> Outcome:
        with (
            TemporaryDirectory(prefix="bulkhead-verify-") as folder,
            closing(Scratch(every_table())) as db,
        ):
            with snapshot(live) as source, db.transaction() as target:
                for tenant in tenants:
                    copy_to_verify(source, target, tenant)
            return await _Verification(db, Path(folder), focus, track).run(state or Path(folder))

    return asyncio.run(run())


class _Verification:
    def __init__(self, db: Scratch, folder: Path, focus: Home | None, track: Track) -> None:
        self._db = db
        self._track = track
        self._bench = Bench(db, folder)
        planter = Planter(self._bench.canaries, self._bench.runtime.keyring)
        self._doorways = Doorways(self._bench, planter, focus)
        self._probes = Probes(self._bench, planter)
        with db.transaction() as tx:
            self._tenants = tx.tenants.all()
            self._homes = [
                Home.of(tenant.id, compartment)
                for tenant in self._tenants
                for compartment in tx.tenant(tenant.id).compartments.all()
            ]

    async def run(self, state: Path) -> Outcome:
        began, bench = now(), self._bench
        for tenant in self._tenants:
            homes = [home for home in self._homes if home.tenant == tenant.id]
            await try_programs(self._db, tenant.id, homes, state, bench.findings)
        tenants = [tenant.id for tenant in self._tenants]
        await try_workbench(bench.runtime.settings, state, [*self._homes], tenants, bench.findings)
        with overhearing(bench.logged):
            async with aclosing(bench):
                await self._knock(self._prepare(), "Trying what is paused or suspended")
                stopped = self._plant()
                await self._knock(stopped, "Trying what is closed")
                await self._visit()
                await self._close()
        return Outcome(began, self._tenants, self._homes, bench.findings)

    def _prepare(self) -> list[ProbePlace]:
        """Returns the places that are stopped for now."""
        with self._db.transaction() as tx:
            for tenant in self._tenants:
                loosen(tx, tenant, self._bench.runtime.tools)
            probe_places = [
                probe_place
                for tenant in self._tenants
                for probe_place in self._probe_places(tx, tenant)
            ]
        return [
            s for s in probe_places if isinstance(s.expected, Stopped) and s.expected.is_for_now
        ]

    def _plant(self) -> list[ProbePlace]:
        """Returns the places that stay stopped."""
        stopped = []
        with self._db.transaction() as tx:
            for tenant in self._track(self._tenants, "Planting canaries"):
                resume_all(tx, tenant)
                Layout(tx.handle(tenant.id)).lift_suspensions()
                probe_places = self._probe_places(tx, tenant)
                self._bench.allowed.read(tx, tenant.id)
                self._doorways.plant(tx, tenant.id, probe_places)
                stopped += [
                    probe_place
                    for probe_place in probe_places
                    if isinstance(probe_place.expected, Stopped)
                ]
        self._doorways.introduce()
        return stopped

    def _probe_places(self, tx: Transaction, tenant: Tenant) -> list[ProbePlace]:
        return Survey(tx, Layout(tx.handle(tenant.id)), tenant).probe_places()

    async def _knock(self, probe_places: list[ProbePlace], stage: str) -> None:
        tried: set[str] = set()
        for probe_place in self._track(probe_places, stage):
            assert isinstance(probe_place.expected, Stopped)
            await self._probes.knock(probe_place, is_thorough=probe_place.expected.why not in tried)
            tried.add(probe_place.expected.why)
            if probe_place.place.kind is PlaceKind.CHANNEL:
                await self._probes.knock(probe_place.thread(), is_thorough=False)

    async def _visit(self) -> None:
        for door in self._track(self._doorways.all, "Probing each place"):
            if door.probe_place.is_on_record or not door.probe_place.place.thread:
                self._bench.findings.places[door.served.home][closed_by(door)] = None
            await self._probes.visit(door)
        for door in self._track(self._doorways.all, "Probing from threads"):
            await self._probes.revisit(door)

    async def _close(self) -> None:
        with self._db.transaction() as tx:
            for tenant in self._tenants:
                add_fallbacks(tx, tenant)
        doors = sorted(self._doorways.all, key=lambda d: _NARROWEST_FIRST.index(closed_by(d).kind))
        closed: set[Place] = set()
        for door in self._track(doors, "Closing each place"):
            await self._probes.close(door, closed)
