"""Gets one turn's answer from its agent core, with the tools and the context that it may have."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext

from bulkhead.gateway.agent.meter import Meter
from bulkhead.gateway.agent.model_core import ModelCore
from bulkhead.gateway.agent.prices import charge_for_tokens
from bulkhead.gateway.agent.protocol import tools_as_text
from bulkhead.gateway.base import limits
from bulkhead.gateway.memory.context import Context, ContextBuilder
from bulkhead.gateway.memory.material import Material, gather
from bulkhead.gateway.memory.report import Report
from bulkhead.gateway.memory.search import Skip
from bulkhead.gateway.store.approvals import Approval
from bulkhead.gateway.store.runs import Step
from bulkhead.gateway.turns.attachments import take_attachments
from bulkhead.gateway.turns.calls.caller import Caller
from bulkhead.gateway.turns.calls.toolbox import Toolbox, open_toolbox
from bulkhead.gateway.turns.drafts import drafting
from bulkhead.gateway.turns.guard import Fenced, ungrouped
from bulkhead.gateway.turns.live import LiveTurn
from bulkhead.gateway.turns.start import Start
from bulkhead.gateway.turns.tail import read_tail

_RECALLED = 8
_TOO_LONG = "\n\n*I cut this answer here, as it was too long.*"


class Answering:
    def __init__(self, start: Start, steps: list[Step]) -> None:
        """`steps` collects those that are not stored yet."""
        self.requests: list[Approval] = []
        """What to ask, if `answer` raises `AwaitsApproval`."""
        self._start = start
        self._guard = start.guard
        self._runtime = start.guard.runtime
        self._steps = steps
        self._model_calls: list[Step] = []

    async def answer(self) -> tuple[str, Report]:
        start, guard, scope, item = self._start, self._guard, self._start.scope, self._guard.item
        await take_attachments(guard)
        toolbox = await open_toolbox(start)
        account = self._runtime.account(item.compartment, scope.person, item.trace, toolbox.secrets)
        core, budget = await self._runtime.cores.choose(scope, account)
        if item.reads_tail and not item.parked_until:
            await read_tail(guard, scope, start.session, start.presence)
        material, context, caller = await self._prepare(toolbox, budget)
        if item.parked_until and await caller.carry_out_decisions():
            material, context, caller = await self._prepare(toolbox, budget)

        # The built-in core reads its progress from the prompt, and meters each call by itself.
        is_other = not isinstance(core, ModelCore)
        async with (
            drafting(guard) as show,
            self._metered(account.meter) if is_other and account.meter else nullcontext(),
        ):
            turn = LiveTurn(
                guard,
                material,
                context,
                toolbox.offered,
                caller,
                show=show,
                record=self._record,
                replays=is_other,
            )
            with ungrouped():
                answer = await core.answer(scope, turn)
        if len(answer) > limits.ANSWER_CHARACTERS:
            answer = answer[: limits.ANSWER_CHARACTERS] + _TOO_LONG
        return answer, context.report

    async def _prepare(self, toolbox: Toolbox, budget: int) -> tuple[Material, Context, Caller]:
        guard, item, scope = self._guard, self._guard.item, self._start.scope
        session = self._start.session
        material = await self._runtime.db.read(
            lambda tx: gather(tx.scoped(scope), scope, session, item.turn, item.trace, budget)
        )
        if material is None:
            raise Fenced
        outages = [
            f"The tools of {name} are missing: {why}." for name, why in toolbox.outages.items()
        ]
        builder = ContextBuilder(scope, material, budget, tools_as_text(toolbox.offered), outages)
        hits = await self._runtime.search.find(
            scope,
            material.message.text,
            limit=_RECALLED,
            automatic=True,
            skip=Skip(item.session, builder.first_turn),
        )
        context = builder.build([hit.found for hit in hits])
        caller = Caller(
            guard, toolbox, material.message, context.report, self._steps, self.requests
        )
        return material, context, caller

    def _record(self, step: Step) -> None:
        self._steps.append(step)
        self._model_calls.append(step)

    @asynccontextmanager
    async def _metered(self, meter: Meter) -> AsyncIterator[None]:
        await meter.check()
        try:
            yield
        finally:
            calls = self._model_calls
            charges = [charge_for_tokens(c.name, c.input_tokens, c.output_tokens) for c in calls]
            await meter.settle(None, *charges)
