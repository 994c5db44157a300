"""Gets one run's answer from its agent core, with the tools and the context that it may have."""

from contextlib import nullcontext, suppress
from dataclasses import replace

from bulkhead.gateway.base import limits
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.engine.agent.model_core import ModelCore
from bulkhead.gateway.engine.agent.outside.core import OutsideAgent
from bulkhead.gateway.engine.agent.protocol import AgentCore, PromptTooLong, tools_as_text
from bulkhead.gateway.engine.prompt.builder import OverBudget
from bulkhead.gateway.engine.prompt.instructions import describe_place
from bulkhead.gateway.engine.prompt.loading import Prompt, PromptRequest, load_prompt
from bulkhead.gateway.engine.tools.asking import Asking
from bulkhead.gateway.engine.tools.caller import Caller
from bulkhead.gateway.engine.tools.context import bind
from bulkhead.gateway.engine.tools.toolbox import (
    Stock,
    Toolbox,
    fit_and_tell,
    open_toolbox,
    take_stock,
    toolbox_of,
    with_servers_tools,
)
from bulkhead.gateway.engine.turns.agent_access import access_to_agent
from bulkhead.gateway.engine.turns.children import RunSpec
from bulkhead.gateway.engine.turns.consulting import Consulting
from bulkhead.gateway.engine.turns.core_spending import CoreSpending
from bulkhead.gateway.engine.turns.guard import Fenced, ungrouped
from bulkhead.gateway.engine.turns.live import LiveTurn
from bulkhead.gateway.engine.turns.silence import says_nothing
from bulkhead.gateway.engine.turns.teamwork import Teamwork
from bulkhead.gateway.services.prompt.report import Report
from bulkhead.gateway.services.search import Probe
from bulkhead.gateway.services.spend.meter import Meter
from bulkhead.gateway.services.tool_servers.catalogue import Catalogue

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
        self._probe: Probe | None = None
        self._read_ahead: dict[int, Prompt] = {}
        """By its budget, a prompt that was read along with the tools. It is used once at most."""

    async def run(self) -> tuple[str, Report]:
        part, scope, item = self._part, self._scope, self._guard.item
        if asked := part.question or part.start.message:
            self._probe = await self._runtime.search.embed(asked.text)
        toolbox = await with_servers_tools(part.start, await self._runtime.db.read(self._load))
        payer = self._runtime.payer(item.compartment, scope.person, item.trace, toolbox.secrets)
        payer = replace(payer, meter=part.meter or payer.meter)
        core, budget = await self._runtime.cores.choose(scope, payer)
        if isinstance(core, OutsideAgent):
            core = OutsideAgent(await access_to_agent(self._guard))
        if part.start.resumed:
            _, caller = await self._prepare(toolbox, budget)
            await caller.take_up()
            toolbox = await open_toolbox(part.start)
        for _ in range(_MOST_SHRINKS):
            try:
                return await self._ask(core, payer.meter, toolbox, budget)
            except PromptTooLong as error:
                # The calls made so far are checkpointed, so the new prompt holds them too.
                budget = min(budget, error.budget)
                core = ModelCore(self._runtime.cores.models, payer, budget)
        return await self._ask(core, payer.meter, toolbox, budget)

    def _load(self, tx: Transaction) -> Stock:
        """A plain turn's one read. A prompt that needs a server's tools must wait for another."""
        part = self._part
        stock = take_stock(tx, part.start, just_resolved=part.just_resolved)
        if part.meter:
            part.meter.read_caps(tx)
        budget = self._runtime.cores.last_budget(self._scope.profile)
        if budget and not stock.servers:
            with suppress(OverBudget):  # The real budget may be larger.
                toolbox = toolbox_of(part.start, stock, Catalogue())
                self._read_ahead[budget] = self._read_prompt(tx, toolbox, budget)
        return stock

    async def _ask(
        self, core: AgentCore, meter: Meter | None, toolbox: Toolbox, budget: int
    ) -> tuple[str, Report]:
        part, scope = self._part, self._scope
        prompt, caller = await self._prepare(toolbox, budget)
        # The built-in core reads its progress from the prompt, and meters each call by itself.
        is_other = not isinstance(core, ModelCore)
        spending = CoreSpending(meter) if is_other and meter else None
        turn = LiveTurn(part, prompt, toolbox, caller, spending, replays=is_other)
        if self._guard.acting.lent:
            await turn.note_shown()  # The turn's other runs must see the same.
        async with spending.metering() if spending else nullcontext():
            with ungrouped():
                text = await core.answer(scope, turn)
        is_silent = self._guard.item.schedule and says_nothing(text)
        if part.is_for_people and not is_silent:
            text = await self._revised(text, prompt)
        return text, prompt.context.report

    async def _revised(self, text: str, prompt: Prompt) -> str:
        def revised(tx: Transaction) -> str:
            result = text
            for revise in revisers:
                result = revise(bind(tx, self._scope), result, prompt.context.report)
            return result

        revisers = [each.revise for _, each in prompt.inputs.proposals if each.revise]
        return await self._runtime.db.read(revised) if revisers and text.strip() else text

    async def _prepare(self, toolbox: Toolbox, budget: int) -> tuple[Prompt, Caller]:
        part, guard, runtime = self._part, self._guard, self._runtime
        await fit_and_tell(part.start, toolbox, budget)
        prompt = self._read_ahead.get(budget) or await runtime.db.read(
            lambda tx: self._read_prompt(tx, toolbox, budget)
        )
        self._read_ahead.clear()
        message, context = prompt.message, prompt.context
        caller = Caller(
            guard=guard,
            toolbox=toolbox,
            message=message,
            report=context.report,
            steps=part.steps,
            asking=Asking(guard, message.speaker, part.requests),
            consults=Consulting(part, answer),
        )
        return prompt, caller

    def _read_prompt(self, tx: Transaction, toolbox: Toolbox, budget: int) -> Prompt:
        part, guard, runtime = self._part, self._guard, self._runtime
        request = PromptRequest(
            scope=self._scope,
            session=part.start.session,
            turn=guard.item.turn,
            trace=guard.item.trace,
            acting=guard.acting,
            budget=budget,
            outsiders_came=toolbox.outsiders_read,
            question=part.question,
            probe=self._probe,
            tools=tools_as_text(toolbox.offered),
            outages=toolbox.notes,
            brief=part.brief,
            place=describe_place(self._scope, part.start.presence.location),
            handed_over=part.handed_over,
        )
        prompt = load_prompt(tx, runtime.context_sources, runtime.search, request)
        if prompt is None:
            raise Fenced
        return prompt
