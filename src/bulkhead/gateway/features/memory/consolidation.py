"""Consolidates the memory of idle compartments, one at a time. It only ever makes suggestions."""

import asyncio
from dataclasses import replace
from datetime import timedelta

import structlog

from bulkhead.adapters.errors import LookupFailed
from bulkhead.gateway.db.handle import new_id, now
from bulkhead.gateway.db.stores import CompartmentStore
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.engine.agent.protocol import NoAnswer
from bulkhead.gateway.engine.runtime import Runtime
from bulkhead.gateway.features.memory.consolidation_queries import Consolidations, Job
from bulkhead.gateway.features.memory.consolidator import RESERVED_TOKENS, propose
from bulkhead.gateway.features.memory.digest import Digest, read_digest
from bulkhead.gateway.features.memory.queries import Memories
from bulkhead.gateway.features.memory.suggesting import suggest
from bulkhead.gateway.features.memory.suggestion_queries import Suggestion
from bulkhead.gateway.services.resolution.decide import recheck
from bulkhead.routing.scope import Scope

log = structlog.get_logger()

_LONGEST_POLL_SECONDS = 30
_FEWEST_TOKENS = 1_000


async def keep_consolidating(runtime: Runtime) -> None:
    idle_seconds = runtime.settings.consolidate_minutes * 60
    # What fell due while the gateway was down waits too, so that a start has no burst of calls.
    await asyncio.sleep(idle_seconds)
    while True:
        try:
            await consolidate_due(runtime)
        except Exception as error:
            log.error("consolidation failed", exc_info=error)
        await asyncio.sleep(min(idle_seconds / 2, _LONGEST_POLL_SECONDS))


async def consolidate_due(runtime: Runtime) -> None:
    while job := await runtime.db.read(lambda tx: Consolidations(tx).next_due(runtime.adapters)):
        await _Consolidation(runtime, job).run()


class _Consolidation:
    def __init__(self, runtime: Runtime, job: Job) -> None:
        self._runtime = runtime
        self._job = job
        self._trace = new_id()

    async def run(self) -> None:
        # Taken off first, so that a job that keeps failing cannot hold up the others. Its sessions
        # stay marked as new, and the compartment's next job reads them.
        if not await self._runtime.db.write(lambda tx: Consolidations(tx).take(self._job)):
            return
        try:
            async with asyncio.timeout(self._runtime.settings.turn_seconds):
                await self._consolidate()
        except (LookupFailed, NoAnswer) as error:
            log.warning("consolidation skipped", trace=self._trace, reason=str(error))
        except TimeoutError:
            log.warning("consolidation skipped", trace=self._trace, reason="it took too long")

    async def _consolidate(self) -> None:
        runtime, job = self._runtime, self._job
        scope = await self._scope()
        if scope is None:
            log.info("consolidation skipped", trace=self._trace, reason="the route changed")
            return
        models = runtime.cores.models
        secrets = await runtime.db.read(lambda tx: runtime.vault(tx, scope).opened())
        account = runtime.account(job.compartment, None, self._trace, secrets)
        budget = await models.budget(scope.profile, account) - RESERVED_TOKENS
        if budget < _FEWEST_TOKENS:  # Its sessions would be marked as read, and nothing read.
            raise NoAnswer("the model's budget is too small")
        digest = await runtime.db.read(
            lambda tx: read_digest(tx.scoped(scope), job.private_to, budget)
        )
        suggestions = []
        if digest.lines:
            suggestions = await propose(models, scope, digest, self._trace, account)
        if await self._scope():
            await runtime.db.write(lambda tx: self._keep(tx, scope, digest, suggestions))

    async def _scope(self) -> Scope | None:
        job = self._job
        presence = await self._runtime.lookups(job.address).presence(job.address, job.user)
        scope = await self._runtime.db.read(
            lambda tx: recheck(tx, presence, job.compartment, job.epoch)
        )
        return scope if scope and job.private_to in (None, *scope.inside) else None

    def _keep(
        self, tx: Transaction, scope: Scope, digest: Digest, suggestions: list[Suggestion]
    ) -> None:
        store = tx.scoped(scope)
        for suggestion in suggestions:
            if _still_stands(store, scope, suggestion):
                suggest(store, scope, suggestion)
        for session, _ in digest.conversations:
            store.sessions.consolidated(session.id, session.last_turn)
        if digest.omitted:
            idle = timedelta(minutes=self._runtime.settings.consolidate_minutes)
            Consolidations(tx).schedule(replace(self._job, due_at=now() + idle))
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
