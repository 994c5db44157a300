"""Consolidates the memory of idle compartments, one at a time. It only ever makes suggestions."""

import asyncio
from dataclasses import replace
from datetime import timedelta

import structlog

from bulkhead.adapters.errors import LookupFailed
from bulkhead.gateway.base.settings import Settings
from bulkhead.gateway.contracts.jobs import DueJob, DueRun, ModelFailed, Pace, Served, Unserved
from bulkhead.gateway.db.handle import new_id, now
from bulkhead.gateway.db.stores import CompartmentStore
from bulkhead.gateway.features.memory.consolidation_queries import Consolidations, DueConsolidation
from bulkhead.gateway.features.memory.consolidator import RESERVED_TOKENS, propose
from bulkhead.gateway.features.memory.digest import Digest, read_digest
from bulkhead.gateway.features.memory.queries import Memories
from bulkhead.gateway.features.memory.suggesting import suggest
from bulkhead.gateway.features.memory.suggestion_queries import Suggestion
from bulkhead.gateway.features.memory.tables import consolidations
from bulkhead.routing.scope import Scope

log = structlog.get_logger()

_LONGEST_POLL_SECONDS = 30
_FEWEST_TOKENS = 1_000


class _RouteChanged(Exception):
    pass


def _pace(settings: Settings) -> Pace | None:
    if not (idle_seconds := settings.consolidate_minutes * 60):
        return None
    # What fell due while the gateway was down waits too, so that a start has no burst of calls.
    return Pace(every=min(idle_seconds / 2, _LONGEST_POLL_SECONDS), first_after=idle_seconds)


class _Consolidation:
    def __init__(self, run: DueRun) -> None:
        self._run = run
        self._job = DueConsolidation.of(run.row)
        self._trace = new_id()

    async def run(self) -> None:
        # Taken off first, so that a job that keeps failing cannot hold up the others. Its sessions
        # stay marked as new, and the compartment's next job reads them.
        if not await self._run.take():
            return
        try:
            async with asyncio.timeout(self._run.settings.turn_seconds):
                await self._consolidate()
        except _RouteChanged:
            log.info("consolidation skipped", trace=self._trace, reason="the route changed")
        except (LookupFailed, ModelFailed) as error:
            log.warning("consolidation skipped", trace=self._trace, reason=str(error))
        except TimeoutError:
            log.warning("consolidation skipped", trace=self._trace, reason="it took too long")

    async def _consolidate(self) -> None:
        model = await self._run.read(lambda route: self._served(route).model(self._trace))
        budget = await model.budget() - RESERVED_TOKENS
        if budget < _FEWEST_TOKENS:  # Its sessions would be marked as read, and nothing read.
            raise ModelFailed("the model's budget is too small")

        def read(route: Served | Unserved) -> tuple[Scope, Digest]:
            served = self._served(route)
            return served.scope, read_digest(served.store, self._job.private_to, budget)

        scope, digest = await self._run.read(read)
        suggestions = await propose(model, scope, digest, self._trace) if digest.lines else []
        await self._run.write(lambda route: self._keep(self._served(route), digest, suggestions))

    def _served(self, route: Served | Unserved) -> Served:
        if isinstance(route, Unserved) or self._job.private_to not in (None, *route.scope.inside):
            raise _RouteChanged
        return route

    def _keep(self, served: Served, digest: Digest, suggestions: list[Suggestion]) -> None:
        store, scope = served.store, served.scope
        for suggestion in suggestions:
            if _still_stands(store, scope, suggestion):
                suggest(store, scope, suggestion)
        for session, _ in digest.conversations:
            store.sessions.consolidated(session.id, session.last_turn)
        if digest.omitted:
            idle = timedelta(minutes=self._run.settings.consolidate_minutes)
            Consolidations(store).schedule(replace(self._job, due_at=now() + idle))
        log.info(
            "consolidated",
            trace=self._trace,
            compartment=scope.compartment.id,
            sessions=len(digest.conversations),
            omitted=digest.omitted,
            proposals=len(suggestions),
        )


def _still_stands(store: CompartmentStore, scope: Scope, suggestion: Suggestion) -> bool:
    """While the model worked, somebody may have forgotten a memory or deleted the evidence."""
    replaced = Memories(store).by_id(scope.inside, suggestion.replaces)
    if sum(memory.superseded_by is None for memory in replaced) < len(suggestion.replaces):
        return False
    return suggestion.evidence_id is None or bool(store.transcript.by_id([suggestion.evidence_id]))


CONSOLIDATION = DueJob(
    name="consolidation",
    table=consolidations,
    pace=_pace,
    run=lambda run: _Consolidation(run).run(),
)
