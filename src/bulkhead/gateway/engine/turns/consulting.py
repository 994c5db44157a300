"""`consult`: another profile lends its persona, its model and its blocks in this compartment."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import structlog

from bulkhead.gateway.base import limits
from bulkhead.gateway.base.refusal import NoAnswer
from bulkhead.gateway.contracts.tools import BadCall
from bulkhead.gateway.db.queries.runs import Run, Status
from bulkhead.gateway.db.queries.transcript import Kind, Line
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.engine.prompt.builder import OverBudget
from bulkhead.gateway.engine.tools.consult import CONSULT, Consult, colleagues
from bulkhead.gateway.engine.tools.result import Result
from bulkhead.gateway.engine.turns import progress
from bulkhead.gateway.engine.turns.children import Answer, RunSpec, answer_as_child, end_child
from bulkhead.gateway.services.permissions.gate import Gate
from bulkhead.gateway.services.resolution.names import fold_name
from bulkhead.gateway.services.spend.meter import OverCap
from bulkhead.routing.bindings import Profile
from bulkhead.routing.scope import Scope

log = structlog.get_logger()

_BRIEF = "Another assistant asks you this for a person. Your answer goes to that assistant."
_NOT_LISTED = "There is no such assistant that you may consult."


@dataclass(frozen=True, slots=True)
class Consulting:
    parent: RunSpec
    answer: Answer

    async def ask(self, asked: Consult, given: Mapping[str, Any]) -> Result:
        guard = self.parent.start.guard
        item, acting = guard.item, guard.acting

        def begin(tx: Transaction, scope: Scope, gate: Gate) -> tuple[str, Profile, Line]:
            store, listed = tx.scoped(scope), colleagues(tx.tenant(scope.tenant), gate, acting)
            profile = next((p for p in listed if p.name == fold_name(asked.profile)), None)
            if profile is None:
                raise BadCall(_NOT_LISTED)
            if store.runs.count(item) >= limits.RUNS_IN_A_TURN:
                raise BadCall("This turn has used all its consults. Answer with what you have.")
            question = Line(
                session=item.session,
                turn=item.turn,
                kind=Kind.ASIDE,
                person=scope.person,
                speaker=acting.profile.name,
                text=asked.question,
                details={"arguments": dict(given)},
                private_to=scope.private_to,
            )
            line = store.transcript.add(question)
            run = store.runs.start_child(item, acting.run, scope.person, profile, line)
            return run, profile, question

        return await self._run(*await guard.write_with_policy(begin), resumed=False)

    async def unfinished(self) -> list[tuple[Run, Mapping[str, Any]]]:
        """Each with the arguments that began it."""
        guard = self.parent.start.guard

        def read(tx: Transaction) -> list[tuple[Run, Mapping[str, Any]]]:
            store = tx.compartment(guard.item.compartment)
            return [
                (run, question.details["arguments"])
                for run in store.runs.children(guard.item, guard.acting.run)
                if run.status is Status.RUNNING and run.question
                for question in store.transcript.by_id([run.question])
            ]

        return await guard.runtime.db.read(read)

    async def resume(self, run: Run) -> Result:
        guard = self.parent.start.guard

        def find(tx: Transaction, scope: Scope, gate: Gate) -> tuple[Profile, Line] | None:
            tenant = tx.tenant(scope.tenant)
            listed = [profile.id for profile in colleagues(tenant, gate, guard.acting)]
            if gate.denies(CONSULT) or run.profile not in listed:
                return None
            (question,) = tx.scoped(scope).transcript.by_id([run.question or 0])
            return tenant.profiles.as_of(run.profile, run.profile_version), question

        if found := await guard.write_with_policy(find):
            return await self._run(run.trace, *found, resumed=True)
        stop = partial(end_child, item=guard.item, run=run.trace, status=Status.STOPPED)
        return Result(_NOT_LISTED, "denied", closing=stop)

    async def _run(self, run: str, profile: Profile, question: Line, *, resumed: bool) -> Result:
        guard, mark = self.parent.start.guard, partial(self.parent.progress.mark, run, profile.name)
        spec = await self.parent.child(guard.acting.consulted(run, profile), resumed=resumed)
        end = partial(end_child, item=guard.item, run=run)
        mark(progress.WORKING)
        try:
            spec = replace(spec, question=question, brief=_BRIEF)
            text, report = await answer_as_child(self.answer, spec)
        except OverCap:
            raise
        except (NoAnswer, OverBudget) as error:
            log.warning("consult not answered", run=run, reason=str(error))
            mark(progress.FAILED)
            notice = f"I asked `{profile.name}`, and got no answer."
            return Result(notice, "failed", notice, closing=partial(end, status=Status.FAILED))
        mark(progress.DONE)
        return Result(text, closing=partial(end, status=Status.ANSWERED, report=report))
