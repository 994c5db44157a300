"""Gets one run's answer from its agent core, with the tools and the context that it may have."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext
from dataclasses import replace

from bulkhead.gateway.base import limits
from bulkhead.gateway.db.queries.runs import Step
from bulkhead.gateway.db.queries.transcript import Line
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.engine.agent.model_core import ModelCore
from bulkhead.gateway.engine.agent.protocol import AgentCore, PromptTooLong, tools_as_text
from bulkhead.gateway.engine.prompt.builder import Context, ContextBuilder
from bulkhead.gateway.engine.prompt.inputs import ContextInputs, gather, gather_for_question
from bulkhead.gateway.engine.prompt.instructions import describe_place
from bulkhead.gateway.engine.tools.asking import Asking
from bulkhead.gateway.engine.tools.caller import Caller
from bulkhead.gateway.engine.tools.toolbox import Toolbox, fit_and_tell, open_toolbox
from bulkhead.gateway.engine.turns.children import RunSpec
from bulkhead.gateway.engine.turns.consulting import Consulting
from bulkhead.gateway.engine.turns.guard import Fenced, ungrouped
from bulkhead.gateway.engine.turns.live import LiveTurn
from bulkhead.gateway.engine.turns.teamwork import Teamwork
from bulkhead.gateway.features.blocks.queries import BlocksShown
from bulkhead.gateway.services.prompt.report import Report
from bulkhead.gateway.services.search import Skip
from bulkhead.gateway.services.spend.meter import Meter
from bulkhead.gateway.services.spend.prices import charge_for_tokens

_RECALLED = 8
_MOST_SHRINKS = 4
_TOO_LONG = "\n\n*I cut this answer here, as it was too long.*"


async def answer(part: RunSpec) -> tuple[str, Report]:
    if team := part.start.scope.profile.team:
        return await Teamwork(part, team, answer).run()
    text, report = await _Answering(part).run()
    if len(text) > limits.ANSWER_CHARACTERS:
        text = text[: limits.ANSWER_CHARACTERS] + _TOO_LONG
    return text, report


class _Answering:
    def __init__(self, part: RunSpec) -> None:
        self._part = part
        self._scope = part.start.scope
        self._guard = part.start.guard
        self._runtime = part.start.guard.runtime
        self._model_calls: list[Step] = []

    async def run(self) -> tuple[str, Report]:
        part, scope, item = self._part, self._scope, self._guard.item
        toolbox = await open_toolbox(part.start)
        account = self._runtime.account(item.compartment, scope.person, item.trace, toolbox.secrets)
        account = replace(account, meter=part.meter or account.meter)
        core, budget = await self._runtime.cores.choose(scope, account)
        if part.start.resumed:
            _, _, caller = await self._prepare(toolbox, budget)
            await caller.take_up()
            toolbox = await open_toolbox(part.start)
        for _ in range(_MOST_SHRINKS):
            try:
                return await self._ask(core, account.meter, toolbox, budget)
            except PromptTooLong as error:
                # The calls made so far are checkpointed, so the new prompt holds them too.
                budget = min(budget, error.budget)
                core = ModelCore(self._runtime.cores.models, account, budget)
        return await self._ask(core, account.meter, toolbox, budget)

    async def _ask(
        self, core: AgentCore, meter: Meter | None, toolbox: Toolbox, budget: int
    ) -> tuple[str, Report]:
        part, scope = self._part, self._scope
        inputs, context, caller = await self._prepare(toolbox, budget)
        # The built-in core reads its progress from the prompt, and meters each call by itself.
        is_other = not isinstance(core, ModelCore)
        turn = LiveTurn(
            self._guard,
            inputs,
            context,
            toolbox.offered,
            caller,
            show=part.progress.write if part.streams else lambda text: None,
            record=self._record,
            replays=is_other,
        )
        async with self._metered(meter) if is_other and meter else nullcontext():
            with ungrouped():
                return await core.answer(scope, turn), context.report

    async def _prepare(
        self, toolbox: Toolbox, budget: int
    ) -> tuple[ContextInputs, Context, Caller]:
        part, scope, guard = self._part, self._scope, self._guard
        await fit_and_tell(part.start, toolbox, budget)
        message, inputs = await self._runtime.db.read(lambda tx: self._gather(tx, budget))
        inputs = replace(
            inputs,
            blocks=toolbox.blocks,
            brief=part.brief,
            place=describe_place(scope, part.start.presence.location),
            handed_over=part.handed_over,
        )
        notes = toolbox.notes
        builder = ContextBuilder(scope, inputs, budget, tools_as_text(toolbox.offered), notes)
        hits = await self._runtime.search.find(
            scope,
            inputs.message.text,
            limit=_RECALLED,
            automatic=True,
            skip=Skip(guard.item.session, builder.first_turn),
            # The caller's earlier answers may draw on blocks that a colleague does not hold.
            only="memories" if part.question else None,
        )
        context = builder.build([hit.found for hit in hits])
        if context.report.blocks:
            await guard.write(lambda tx: self._note_blocks(tx, toolbox, context.report))
        caller = Caller(
            guard=guard,
            toolbox=toolbox,
            message=message,
            report=context.report,
            steps=part.steps,
            asking=Asking(guard, message.speaker, part.requests),
            consults=Consulting(part, answer),
        )
        return inputs, context, caller

    def _gather(self, tx: Transaction, budget: int) -> tuple[Line, ContextInputs]:
        """The person's message, and what this run's context is built from."""
        scope, item, run = self._scope, self._guard.item, self._guard.acting.run
        store = tx.scoped(scope)
        if question := self._part.question:
            if message := store.transcript.said_in(item.session, item.turn):
                return message, gather_for_question(store, scope, question, run)
        elif inputs := gather(store, scope, self._part.start.session, item.turn, run, budget):
            return inputs.message, inputs
        raise Fenced

    def _note_blocks(self, tx: Transaction, toolbox: Toolbox, report: Report) -> None:
        """For the turn too, so that all its runs see one version."""
        shown = BlocksShown(tx.scoped(self._scope))
        for held in toolbox.blocks:
            if held.block.label in report.blocks:
                for run in {self._guard.acting.run, self._guard.item.trace}:
                    shown.note(run, held.block.id, held.version.number)

    def _record(self, step: Step) -> None:
        self._part.steps.append(step)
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
