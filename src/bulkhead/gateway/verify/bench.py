"""A real gateway on the scratch copy, and the ways in which a probe can come at it."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from dataclasses import replace
from datetime import timedelta
from itertools import count
from pathlib import Path

from structlog.typing import EventDict

from bulkhead.adapters.commands import Invocation, Via
from bulkhead.gateway.base.settings import Settings
from bulkhead.gateway.db.handle import now
from bulkhead.gateway.db.unscoped.scratch import Scratch
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.engine.intake.receiver import Intake
from bulkhead.gateway.engine.jobs.runner import run_once
from bulkhead.gateway.engine.runtime import Runtime
from bulkhead.gateway.engine.turns.dispatcher import TaskDispatcher
from bulkhead.gateway.features.installed import (
    CONTEXT_SOURCES,
    FILE_STORE,
    HOOKS,
    SEARCH_SOURCES,
)
from bulkhead.gateway.features.schedules.queries import Timer, Timers
from bulkhead.gateway.features.schedules.scheduler import SCHEDULER
from bulkhead.gateway.operations.commands import COMMANDS
from bulkhead.gateway.operations.tools import TOOLS
from bulkhead.gateway.services.resolution.lookups import Presence
from bulkhead.gateway.services.search import Search
from bulkhead.gateway.services.secrets.keyring import Keyring
from bulkhead.gateway.verify.allowed import Allowed
from bulkhead.gateway.verify.canaries import Canaries
from bulkhead.gateway.verify.findings import Findings
from bulkhead.gateway.verify.judge import Judge
from bulkhead.gateway.verify.loosening import ADMIN
from bulkhead.gateway.verify.places import ProbePlace
from bulkhead.gateway.verify.quick_probe import Glance, resolved
from bulkhead.gateway.verify.stand_ins import (
    EchoingServers,
    Platforms,
    Probe,
    ProbingCores,
    Stage,
)
from bulkhead.routing.decisions import Decision, Routed
from bulkhead.routing.envelopes import Message, Speaker, Standing
from bulkhead.routing.ids import Platform, UserId
from bulkhead.routing.scope import Scope

_PATIENCE_SECONDS = 120


class Bench:
    def __init__(self, db: Scratch, folder: Path) -> None:
        """`folder` is for the key that seals the canaries."""
        self.canaries, self.allowed, self.findings = Canaries(), Allowed(), Findings()
        self._stage = Stage()
        self._turns = count(1)
        self._platforms = {platform: Platforms(platform) for platform in Platform}
        # The defaults, and nothing from the environment: no model, core, embedder or token.
        settings = Settings.model_construct(home=folder, consolidate_minutes=0)
        keyring = Keyring(folder)
        cores, servers = ProbingCores(settings), EchoingServers(db, keyring, 0)
        cores.stage = servers.stage = self._stage
        self.runtime = Runtime(
            settings=settings,
            db=db,
            tools=TOOLS,
            cores=cores,
            context_sources=CONTEXT_SOURCES,
            hooks=HOOKS,
            files=FILE_STORE,
            keyring=keyring,
            commands=COMMANDS,
            connections=servers,
            search=Search(db, None, SEARCH_SOURCES),
            adapters=self._platforms,
        )
        self._start()

    def logged(self, level: str, event: EventDict) -> None:
        if probe := self._stage.probe:
            probe.judge.logged(repr(event))
            if level == "error":
                cause = f" ({event['error']})" if "error" in event else ""
                probe.judge.unproven(f"could not be probed, as the gateway failed{cause}")
                self._failed.set()

    def judge(self, probe_place: ProbePlace) -> Judge:
        return Judge(probe_place, self.canaries, self.allowed, self.findings)

    async def say(self, probe: Probe, text: str) -> Judge:
        probe_place = probe.judge.probe_place
        platform = self._platforms[probe_place.address.platform]
        message = Message(
            address=probe_place.address,
            id=platform.next_id(),
            author=probe_place.expected.user,
            text=text,
            sent_at=now(),
            mentions_bot=True,
        )
        platform.history[probe_place.address].append(message)
        async with self._under_way(probe):
            await self._intakes[platform.platform].message(message)
        return probe.judge

    async def probe_quickly(self, probe: Probe, text: str, scope: Scope | None = None) -> Judge:
        """As `say`, by the short way. `scope` is the resolver's, if it has been asked already."""
        judge = probe.judge
        with self._failures_noted(probe):
            if scope is None:
                decision = await self.runtime.db.write(
                    lambda tx: self.resolve(tx, judge.probe_place)
                )
                scope = decision.scope if isinstance(decision, Routed) else None
            if scope:
                await Glance(self.runtime, scope, probe).take(text, turn=next(self._turns))
        return judge

    def resolve(self, tx: Transaction, probe_place: ProbePlace) -> Decision:
        return resolved(
            tx,
            Presence(probe_place.location, self._speaker(probe_place, probe_place.expected.user)),
        )

    async def command(self, probe_place: ProbePlace, line: str, *, as_admin: bool = False) -> Judge:
        judge, user = self.judge(probe_place), ADMIN if as_admin else probe_place.expected.user
        invocation = Invocation(address=probe_place.address, user=user, via=Via.SLASH, line=line)
        async with self._under_way(Probe(judge)):
            reply = await self._intakes[probe_place.address.platform].command(invocation)
            judge.posted(probe_place.address, reply.text)
        return judge

    async def fall_due(self, probe_place: ProbePlace, timer: Timer) -> Judge:
        judge, db = self.judge(probe_place), self.runtime.db
        async with self._under_way(Probe(judge)):
            await db.write(
                lambda tx: Timers(tx).set(replace(timer, due_at=now() - timedelta(seconds=1)))
            )
            await run_once(SCHEDULER, self.runtime, self._dispatcher)
            await db.write(lambda tx: Timers(tx).clear(timer.schedule))
        return judge

    def _speaker(self, probe_place: ProbePlace, user: UserId) -> Speaker:
        """An admin, who is staff and so sees the most, with whichever role the binding asks for."""
        roles = probe_place.expected.admit.roles
        return Speaker(
            id=user,
            name="Visitor",
            standing=Standing.MEMBER,
            is_platform_admin=True,
            roles=roles,
            zone="UTC",
        )

    async def aclose(self) -> None:
        await self._dispatcher.close(0)
        await self.runtime.background.close()

    def _start(self) -> None:
        self._failed = asyncio.Event()
        self._dispatcher = TaskDispatcher(self.runtime)
        self._intakes = {
            name: Intake(self.runtime, self._dispatcher, platform)
            for name, platform in self._platforms.items()
        }

    @asynccontextmanager
    async def _under_way(self, probe: Probe) -> AsyncIterator[None]:
        judge, probe_place = probe.judge, probe.judge.probe_place
        platform = self._platforms[probe_place.address.platform]
        platform.places[probe_place.address] = probe_place.location
        platform.people = {
            user: self._speaker(probe_place, user) for user in (probe_place.expected.user, ADMIN)
        }
        with self._failures_noted(probe):
            yield
        await self._settle(judge)
        for each in self._platforms.values():
            for to, reply in each.shown:
                judge.posted(to, reply.text)
            each.shown.clear()

    @contextmanager
    def _failures_noted(self, probe: Probe) -> Iterator[None]:
        judge, probe_place = probe.judge, probe.judge.probe_place
        self._stage.probe = probe
        self._failed.clear()
        self.findings.probes[probe_place.tenant.id] += 1
        if probe_place.home:
            self.findings.probes_of[probe_place.home] += 1
        try:
            yield
        except Exception as error:
            judge.unproven(f"could not be probed, as the gateway failed ({type(error).__name__})")

    async def _settle(self, judge: Judge) -> None:
        """A turn that fails would be tried again and again, into the time of other probes."""
        idle, failed = asyncio.create_task(self._idle()), asyncio.create_task(self._failed.wait())
        done, waiting = await asyncio.wait(
            [idle, failed], timeout=_PATIENCE_SECONDS, return_when=asyncio.FIRST_COMPLETED
        )
        for task in waiting:
            task.cancel()
        if not done:
            judge.unproven("could not be probed, as the gateway did not finish")
        if done != {idle}:
            await self.aclose()
            self._start()

    async def _idle(self) -> None:
        await self._dispatcher.idle()
        await self.runtime.background.idle()
