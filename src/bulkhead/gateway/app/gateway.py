"""One running gateway."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from functools import partial

import structlog
from tenacity import retry_if_exception_type

from bulkhead.adapters.background import BackgroundTasks
from bulkhead.adapters.errors import Misconfigured, TokenRefused
from bulkhead.adapters.protocol import Adapter, ServesWorkers
from bulkhead.gateway.app.pause import is_paused, until_resumed
from bulkhead.gateway.app.platforms import open_adapters
from bulkhead.gateway.app.search import open_search
from bulkhead.gateway.base.monitor import Monitor
from bulkhead.gateway.base.settings import Settings, SettingsError
from bulkhead.gateway.base.tasks import retrying
from bulkhead.gateway.base.tracing import Tracer
from bulkhead.gateway.contracts.jobs import DueJob, Job, Pace
from bulkhead.gateway.db.errors import StoreUnavailable
from bulkhead.gateway.db.unscoped.database import Database
from bulkhead.gateway.db.unscoped.postgres import Postgres
from bulkhead.gateway.engine.agent.cores import Cores
from bulkhead.gateway.engine.agent.models import NotSetUp
from bulkhead.gateway.engine.agent.probe import how_to_set_up, is_surely_set_up
from bulkhead.gateway.engine.intake.receiver import Intake
from bulkhead.gateway.engine.jobs.runner import repeat, run_once
from bulkhead.gateway.engine.runtime import Runtime
from bulkhead.gateway.engine.turns.dispatcher import Dispatcher, TaskDispatcher
from bulkhead.gateway.features.installed import CONTEXT_SOURCES, FEATURES, FILE_STORE, HOOKS
from bulkhead.gateway.features.workbench.folders import remove_abandoned
from bulkhead.gateway.operations.commands import COMMANDS
from bulkhead.gateway.operations.erasure.retention_job import delete_old_content
from bulkhead.gateway.operations.onboarding.setting_up import on_first_use
from bulkhead.gateway.operations.tools import TOOLS
from bulkhead.gateway.services.resolution.departures import note_dead_token
from bulkhead.gateway.services.secrets.keyring import Keyring
from bulkhead.gateway.services.tool_servers.connections import Connections
from bulkhead.gateway.services.tool_servers.program_caches import sweep_caches
from bulkhead.routing.ids import Platform

log = structlog.get_logger()

_NOTICE_GRACE_SECONDS = 1
_POLL_SECONDS = 0.05
_IDLE_POLL_SECONDS = 0.002
_RETENTION = Pace(every=60)
_WITHDRAWALS = Pace(every=5)
_CACHE_SWEEPS = Pace(every=300, first_after=0)

WORKERS_NEED_POSTGRES = (
    "Workers and BULKHEAD_FRONT_ONLY need PostgreSQL: set BULKHEAD_DATABASE_URL."
)


class Gateway:
    def __init__(
        self,
        settings: Settings,
        db: Database,
        adapters: Sequence[Adapter] = (),
        *,
        is_worker: bool = False,
        tracer: Tracer | None = None,
    ) -> None:
        """With no `adapters`, the settings choose them. Raises `SettingsError`.

        A worker takes no events: it only runs what a `serve` has stored.
        """
        adapters = adapters or open_adapters(settings, db)
        keyring = Keyring(settings.home)
        self.runtime = Runtime(
            settings=settings,
            db=db,
            tools=TOOLS,
            cores=Cores(settings),
            context_sources=CONTEXT_SOURCES,
            hooks=HOOKS,
            files=FILE_STORE,
            keyring=keyring,
            commands=COMMANDS,
            apply_template=on_first_use,
            connections=Connections(db, keyring, settings.tool_idle_seconds),
            search=open_search(settings, db),
            adapters={adapter.platform: adapter for adapter in adapters},
            monitor=Monitor(tracer or Tracer()),
        )
        self.is_worker = is_worker
        self._takes_turns = is_worker or not settings.front_only
        self._dispatcher = self._choose_dispatcher()
        self._connections = BackgroundTasks()
        self._upkeep = BackgroundTasks()
        self._failed: set[Platform] = set()

    async def run(self, stop: asyncio.Event) -> bool:
        """Serve until `stop` is set. False if it ended because every platform had failed."""
        runtime = self.runtime
        self._dispatcher.paused = await is_paused(runtime.db)
        try:
            async with self._dispatcher.running():
                try:
                    self._start(stop)
                    await stop.wait()
                finally:
                    log.info("stopping")
                    await self._upkeep.close()
        finally:
            # The platforms go last: answers still need them, and what arrives is still stored.
            await runtime.background.close(_NOTICE_GRACE_SECONDS)
            await runtime.connections.close()
            await self._connections.close()
            await runtime.background.close()
        return self._failed != runtime.adapters.keys()

    async def is_idle(self) -> bool:
        """Whether every message so far has its answer, notice or request for approval."""
        return await self._dispatcher.is_idle() and self.runtime.background.is_idle

    async def idle(self) -> None:
        while not await self.is_idle():  # noqa: ASYNC110 (other processes have no event for it)
            await asyncio.sleep(_IDLE_POLL_SECONDS)

    async def run_job(self, job: Job) -> None:
        await run_once(job, self.runtime, self._dispatcher)

    async def state(self) -> dict[str, str]:
        """`ok`, or what is wrong, for the database and each platform."""
        state = {"database": "ok"}
        try:
            await self.runtime.db.read(lambda tx: tx.ping())
        except StoreUnavailable:
            state["database"] = "unreachable"
        for platform, adapter in self.runtime.adapters.items():
            trouble = "failed" if platform in self._failed else "not connected"
            state[platform] = "ok" if await adapter.is_connected() else trouble
        return state

    def _choose_dispatcher(self) -> Dispatcher:
        backend = self.runtime.db.backend
        if not isinstance(backend, Postgres):
            if self.is_worker or not self._takes_turns:
                raise SettingsError(WORKERS_NEED_POSTGRES)
            return TaskDispatcher(self.runtime)
        from bulkhead.gateway.engine.turns.job_dispatcher import JobDispatcher  # Slow to load.

        return JobDispatcher(self.runtime, backend, takes_turns=self._takes_turns)

    def _start(self, stop: asyncio.Event) -> None:
        for adapter in self.runtime.adapters.values():
            self._connections.start(self._connect(adapter, stop))
        if self._takes_turns:
            self._upkeep.start(self._check_model())
        db, home = self.runtime.db, self.runtime.settings.home
        if not self.is_worker:
            self._repeat("retention", _RETENTION, partial(delete_old_content, db))
        self._repeat("withdrawn credentials", _WITHDRAWALS, self.runtime.connections.drop_withdrawn)
        self._repeat("tool caches", _CACHE_SWEEPS, partial(sweep_caches, db, home))
        sweep = partial(
            asyncio.to_thread, remove_abandoned, home, self.runtime.settings.code_seconds
        )
        self._repeat("workbench folders", _CACHE_SWEEPS, sweep)
        self._upkeep.start(self._start_work())

    async def _start_work(self) -> None:
        """All that posts without being asked just now, and so must wait after a restore."""
        runtime = self.runtime
        if self._dispatcher.paused:
            await until_resumed(runtime.db)
            self._dispatcher.paused = False
        for adapter in runtime.adapters.values():
            self._upkeep.start(self._recover(adapter))
        for job in (job for feature in FEATURES for job in feature.jobs):
            runs_here = self._takes_turns if isinstance(job, DueJob) else not self.is_worker
            if runs_here and (pace := job.pace(runtime.settings)):
                self._repeat(job.name, pace, partial(self.run_job, job))

    def _repeat(self, name: str, pace: Pace, work: Callable[[], Awaitable[None]]) -> None:
        self._upkeep.start(repeat(name, pace, work))

    async def _check_model(self) -> None:
        """So that a mistake shows at once. A model that is in no doubt waits for its first turn."""
        settings = self.runtime.settings
        if settings.model and not settings.agent:
            if is_surely_set_up(settings.model):
                return
            try:
                await self.runtime.cores.models.load(settings.model)
            except NotSetUp as error:
                reason = how_to_set_up(settings.model, error)
                log.error("BULKHEAD_MODEL cannot be loaded", reason=reason)
        elif settings.has_platform and not settings.agent:
            log.warning("BULKHEAD_MODEL is not set, so only profiles that name a model can answer")

    async def _connect(self, adapter: Adapter, stop: asyncio.Event) -> None:
        try:
            if self.is_worker:
                assert isinstance(adapter, ServesWorkers)
                self._dispatcher.limiter.connected(adapter.platform)
                await adapter.run_without_events()
            else:
                intake = Intake(self.runtime, self._dispatcher, adapter)
                self._upkeep.start(intake.listening.keep_noting())
                await adapter.run(intake)
        except Misconfigured as error:
            log.error(str(error), platform=adapter.platform)
            if isinstance(error, TokenRefused) and not self.is_worker:
                with suppress(StoreUnavailable):
                    await self.runtime.db.write(lambda tx: note_dead_token(tx, adapter.platform))
        except Exception as error:
            log.error("platform failed", platform=adapter.platform, exc_info=error)
        self._failed.add(adapter.platform)
        if self._failed == self.runtime.adapters.keys():
            stop.set()

    async def _recover(self, adapter: Adapter) -> None:
        while not await adapter.is_connected():  # noqa: ASYNC110 (an adapter has no event for it)
            await asyncio.sleep(_POLL_SECONDS)
        log.info("connected", platform=adapter.platform)
        patiently = retrying(retry_if_exception_type(StoreUnavailable))
        await patiently(self._dispatcher.recover, adapter.platform)
