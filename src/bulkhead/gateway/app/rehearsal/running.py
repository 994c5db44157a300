"""Runs each scenario through a real gateway, on a scratch database of its own."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from bulkhead.adapters.commands import Via
from bulkhead.adapters.stand_in import StandIn
from bulkhead.gateway.app.gateway import Gateway
from bulkhead.gateway.app.rehearsal.casting import setting_of, speaker_of
from bulkhead.gateway.app.rehearsal.checking import misses
from bulkhead.gateway.app.rehearsal.script import ANYONE, Scenario, Step
from bulkhead.gateway.base.refusal import Refusal
from bulkhead.gateway.base.settings import Settings
from bulkhead.gateway.base.toml_file import blaming
from bulkhead.gateway.db.handle import CompartmentKey
from bulkhead.gateway.db.queries.audit import OPERATOR
from bulkhead.gateway.db.unscoped.database import Database
from bulkhead.gateway.operations.tenant_file.apply import apply
from bulkhead.gateway.operations.tenant_file.head import TenantFile
from bulkhead.gateway.services.routes.finding import find_profile
from bulkhead.gateway.verify.copying import copy_to_rehearse
from bulkhead.routing.ids import Platform, TenantId
from bulkhead.routing.roles import Tenant


@dataclass(frozen=True, slots=True)
class Rehearsal:
    settings: Settings
    live: tuple[Database, TenantId] | None
    """The tenant to copy."""
    file: TenantFile | None
    """Applied to the copy."""

    async def run(self, scenario: Scenario) -> list[str]:
        """Its misses. Raises `BadFile`."""
        with (
            TemporaryDirectory(prefix="bulkhead-rehearsal-") as home,
            closing(Database.open(Path(home))) as scratch,
        ):
            tenant = self._set_up(scratch)
            settings = self.settings.model_copy(
                update={"home": Path(home), "consolidate_minutes": 0}
            )
            stand_ins = {platform: StandIn(platform) for platform in Platform}
            gateway = Gateway(settings, scratch, list(stand_ins.values()))
            found: list[str] = []
            async with _serving(gateway, tenant):
                for number, step in enumerate(scenario.steps, start=1):
                    with blaming(f"“{scenario.name}”, step {number}"):
                        missed = await _take(
                            gateway, stand_ins[step.place.space.platform], tenant, step
                        )
                    found += [f"step {number}: {miss}" for miss in missed]
            return found

    def _set_up(self, scratch: Database) -> Tenant:
        if self.live:
            db, tenant = self.live
            with db.transaction(read_only=True) as live, scratch.transaction() as copy:
                copy_to_rehearse(live, copy, tenant)
        if self.file:
            apply(scratch, self.file)
        with scratch.transaction() as tx:
            (copied,) = tx.tenants.all()
            store = tx.tenant(copied.id)
            for name in store.tool_servers.all():  # They were needed only to check the rules.
                store.tool_servers.remove(name)
            for profile in store.profiles.all():
                if profile.agent and profile.agent.url:  # It might act on what it is told.
                    store.profiles.save(replace(profile, agent=None), by=OPERATOR)
        return copied


@asynccontextmanager
async def _serving(gateway: Gateway, tenant: Tenant) -> AsyncIterator[None]:
    runtime, stop = gateway.runtime, asyncio.Event()
    for team in await runtime.db.read(lambda tx: tx.tenant(tenant.id).compartments.teams()):
        await runtime.search.reindex(CompartmentKey(tenant.id, team.id))
    running = asyncio.create_task(gateway.run(stop))
    try:
        yield
    finally:
        stop.set()
        await running


async def _take(gateway: Gateway, stand_in: StandIn, tenant: Tenant, step: Step) -> list[str]:
    with gateway.runtime.db.transaction(read_only=True) as tx:
        store = tx.tenant(tenant.id)
        for name in {*step.reaches, *step.never_reaches} - {ANYONE}:
            if find_profile(store, name).team:
                raise Refusal(f'`{name}` is a team. Name its members, or write "*".')
        address, location = setting_of(step, store)
    speaker, earlier = speaker_of(step, tenant), len(stand_in.shown)
    stand_in.places[address], stand_in.people[speaker.id] = location, speaker
    stand_in.reached.clear()
    failed_before = _failed_runs(gateway, tenant)
    if step.say:
        await stand_in.say(address, speaker.id, step.say)
    elif step.command:
        await stand_in.invoke(
            address, speaker.id, step.command.removeprefix("/bulkhead"), Via.SLASH
        )
    else:
        buttons = [b for at, reply in stand_in.shown if at == address for b in reply.buttons]
        fitting = [b for b in buttons if b.label.casefold() == (step.press or "").casefold()]
        if not fitting:
            return [f"there is no {step.press} button"]
        await stand_in.invoke(address, speaker.id, fitting[-1].action, Via.BUTTON)
    await gateway.idle()
    answer = "\n".join(reply.text for _, reply in stand_in.shown[earlier:])
    failed = _failed_runs(gateway, tenant) > failed_before
    return list(misses(step, stand_in.reached, answer, failed=failed))


def _failed_runs(gateway: Gateway, tenant: Tenant) -> int:
    with gateway.runtime.db.transaction(read_only=True) as tx:
        return sum(
            tx.compartment(CompartmentKey(tenant.id, each.id)).runs.count_failed()
            for each in tx.tenant(tenant.id).compartments.all()
        )
