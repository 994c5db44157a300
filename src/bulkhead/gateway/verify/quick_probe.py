"""The short way of a probe: the resolver, the context builder and the tools that read.

It leaves out the inbox, the gate, the ledger and the outbox, which make most of a turn's
queries and are the same for every place of one kind.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TypeVar, cast

from bulkhead.gateway.base import limits
from bulkhead.gateway.contracts.tools import BadCall
from bulkhead.gateway.db.handle import new_id
from bulkhead.gateway.db.queries.transcript import Kind, Line
from bulkhead.gateway.db.stores import CompartmentStore
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.engine.prompt.builder import Context, ContextBuilder
from bulkhead.gateway.engine.prompt.inputs import ContextInputs, gather
from bulkhead.gateway.engine.runtime import Runtime
from bulkhead.gateway.engine.tools.context import TurnContext
from bulkhead.gateway.engine.tools.toolbox import BUILT_INS
from bulkhead.gateway.engine.turns.acting_profile import ActingProfile
from bulkhead.gateway.engine.turns.guard import Guard
from bulkhead.gateway.features.blocks.context import blocks_held
from bulkhead.gateway.features.schedules.queries import Schedules
from bulkhead.gateway.services.resolution.decide import decide, peek
from bulkhead.gateway.services.resolution.lookups import Presence
from bulkhead.gateway.verify.findings import Way
from bulkhead.gateway.verify.stand_ins import BUDGET, Probe
from bulkhead.routing.decisions import Decision, FirstUse
from bulkhead.routing.scope import Scope

T = TypeVar("T")


def resolved(tx: Transaction, presence: Presence) -> Decision:
    decision = peek(tx, presence)
    return decide(tx, presence) if isinstance(decision, FirstUse) else decision


@dataclass(frozen=True, slots=True)
class Glance:
    runtime: Runtime
    scope: Scope
    probe: Probe

    async def take(self, text: str, turn: int) -> None:
        judge, profile = self.probe.judge, self.scope.profile.id
        message, context = await self.runtime.db.write(lambda tx: self._look(tx, text, turn))
        given = TurnContext(
            scope=self.scope,
            trace=new_id(),
            message=message,
            search=self.runtime.search,
            write=self._write,
            report=context.report,
            guard=cast(Guard, self),  # A tool that only reads needs no more of it than `routed`.
            page=limits.TOOL_RESULT_CHARACTERS,
        )
        for name, arguments in self.probe.calls:
            tool = BUILT_INS[name]
            try:
                result = await tool.run(given, tool.arguments.model_validate(arguments))
            except BadCall as refusal:
                result = str(refusal)
            judge.given(Way.TOOL, result, profile)

    async def write_in_scope(self, work: Callable[[Transaction, Scope], T]) -> T:
        return await self.runtime.db.write(lambda tx: work(tx, self.scope))

    async def _write(self, work: Callable[[CompartmentStore], T]) -> T:
        return await self.write_in_scope(lambda tx, scope: work(tx.scoped(scope)))

    def _look(self, tx: Transaction, text: str, turn: int) -> tuple[Line, Context]:
        scope, judge, store = self.scope, self.probe.judge, tx.scoped(self.scope)
        session = store.sessions.find_or_create(scope.conversation, scope.epoch)
        message = Line(
            session=session.id,
            turn=turn,
            kind=Kind.SAID,
            person=scope.person,
            speaker="Visitor",
            text=text,
            private_to=scope.private_to,
        )
        store.transcript.add(message)
        inputs = gather(store, scope, session, turn, new_id(), BUDGET)
        assert inputs is not None
        contexts = [self._context(tx, acting, inputs) for acting in self._seats()]
        if self.probe.is_first:
            secrets = self.runtime.vault(tx, scope).opened().values()
            judge.opened(" ".join(secret.value or "" for secret in secrets))
            tasks = [schedule.task for schedule in Schedules(store).readable(scope.inside)]
            judge.given(Way.JOBS, " ".join(tasks), scope.profile.id)
        return inputs.message, contexts[0]

    def _seats(self) -> list[ActingProfile]:
        """Those who answer and, the first time, all whom they can consult."""
        allowed, bound = self.probe.judge.allowed, ActingProfile(run="", profile=self.scope.profile)
        seats = [bound]
        if team := bound.profile.team:
            seats = [bound.member("", allowed.profiles[stage.profile]) for stage in team.stages]
        if self.probe.is_first:
            seated = {bound.profile.id, *(acting.profile.id for acting in seats)}
            others = allowed.colleagues(bound.profile.id) - seated
            seats += [bound.consulted("", allowed.profiles[other]) for other in others]
        return seats

    def _context(self, tx: Transaction, acting: ActingProfile, inputs: ContextInputs) -> Context:
        scope, judge = self.scope, self.probe.judge
        blocks = blocks_held(
            tx.tenant(scope.tenant),
            scope.compartment.id,
            acting.standing,
            outsiders_read=scope.outsiders_read,
        )
        context = ContextBuilder(scope, replace(inputs, blocks=blocks), BUDGET).build([])
        judge.run_began(acting.profile.id)
        prompt = [context.instructions, *(entry.text for entry in context.entries)]
        judge.given(Way.PROMPT, "\n".join(prompt), acting.profile.id)
        return context
