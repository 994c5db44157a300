"""The `Turn` that an agent core is handed. It records what the core does, and the core cannot."""

from collections.abc import Awaitable, Callable, Mapping
from contextlib import nullcontext
from typing import Any

from bulkhead.adapters.protocol import Watches
from bulkhead.gateway.base import limits
from bulkhead.gateway.base.refusal import NoAnswer
from bulkhead.gateway.db.queries.runs import Step
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.engine.prompt.loading import Prompt
from bulkhead.gateway.engine.tools.caller import Caller
from bulkhead.gateway.engine.tools.result import Result
from bulkhead.gateway.engine.tools.toolbox import Toolbox
from bulkhead.gateway.engine.turns import made_files
from bulkhead.gateway.engine.turns.children import RunSpec
from bulkhead.gateway.engine.turns.core_spending import CoreSpending
from bulkhead.gateway.services.tool_servers.credentials import digest


class LiveTurn:
    def __init__(
        self,
        part: RunSpec,
        prompt: Prompt,
        toolbox: Toolbox,
        caller: Caller,
        spending: CoreSpending | None,
        *,
        replays: bool,
    ) -> None:
        """`replays` is for a core that starts from the top when its turn is resumed."""
        inputs, context = prompt.inputs, prompt.context
        guard, tools = part.start.guard, toolbox.offered
        self.id = guard.acting.run
        self.text = inputs.message.text
        self.instructions = context.instructions
        self.entries = context.entries
        self.tools = tools
        self._guard = guard
        self._report = context.report
        self._unnoted = [each.before_acting for _, each in inputs.proposals if each.before_acting]
        self._holds_drafts = any(each.holds_drafts for _, each in inputs.proposals)
        self._caller = caller
        self._part = part
        self._outsiders_read = toolbox.outsiders_read
        self._spending = spending
        self._done_before = list(inputs.progress) if replays else []
        self._in_doubt: set[str] = set()
        self._calls = len(inputs.progress)
        if part.steering:
            part.steering.begin_again()
        self._tell_watcher(
            self.instructions,
            *(tool.description for tool in tools),
            *(entry.text for entry in self.entries),
        )

    @property
    def context_id(self) -> str:
        """An agent may remember by it, so it changes with whatever changes what may be known."""
        start, acting = self._part.start, self._guard.acting
        conversation = acting.run if self._part.question else start.session.id
        return digest(
            start.scope.compartment.id,
            conversation,
            start.session.reset_after_turn,
            [acting.profile.id, acting.team],
            [self._outsiders_read, str(start.scope.private_to)],
        )[:32]

    def show(self, text: str) -> None:
        if self._part.streams and not self._holds_drafts:
            self._part.activity.has_written |= bool(text)
            self._part.progress.write(text)

    def step(self, text: str) -> None:
        if not self._guard.acting.lent:
            self._part.activity.tell(text)

    async def new_messages(self) -> list[str]:
        steering = self._part.steering
        lines = await steering.take(self._report.budget) if steering else []
        for line in lines:
            self._report.note_used(line)
            self._part.activity.note("Read your new message")
            self._tell_watcher(line.text)
        return [line.text for line in lines]

    async def attach(self, name: str, content: bytes) -> bool:
        await self.note_shown()
        return await made_files.attach(self._guard, name, content)

    async def reserve(self, model: str, input_tokens: int, output_tokens: int) -> None:
        if self._spending:
            await self._spending.reserve(model, input_tokens, output_tokens)

    def record_model_call(
        self, model: str, outcome: str, input_tokens: int = 0, output_tokens: int = 0
    ) -> None:
        step = Step(
            kind="model",
            name=model,
            outcome=outcome,
            input_tokens=input_tokens,
            output_tokens=output_tokens,
        )
        self._part.steps.append(step)
        if self._spending:
            self._spending.record(model, input_tokens, output_tokens)

    async def use_tool(self, name: str, arguments: Mapping[str, Any]) -> str:
        if (result := self._replayed(name, arguments)) is not None:
            return result
        self._calls += 1
        if self._calls > limits.STEPS_IN_A_TURN:
            return "This turn has used all its tool calls. Answer with what you have."
        await self._before_acting()
        # A colleague's arguments may quote blocks that are not for this conversation.
        shown = {} if self._guard.acting.lent else arguments
        is_offered = any(tool.name == name for tool in self.tools)
        with self._part.activity.calling(name, shown) if is_offered else nullcontext():
            result = await self._caller.call(name, arguments)
        self._tell_watcher(result)
        return result

    async def effect(self, name: str, action: Callable[[], Awaitable[str]]) -> str:
        if (result := self._replayed(name, {})) is not None:
            return result
        if name in self._in_doubt:
            raise NoAnswer("the core tried again an effect whose outcome is unknown")
        await self._before_acting()
        trace = self._guard.item.trace
        entry = await self._guard.write_in_scope(
            lambda tx, scope: tx.scoped(scope).ledger.intend(trace, name)
        )
        try:
            result = await action()
        except BaseException:
            self._in_doubt.add(name)
            raise
        return await self._caller.record(name, {}, Result(result, entry=entry))

    async def note_shown(self) -> None:
        """Stores what the prompt held. That matters only once the run does more than answer."""

        def note(tx: Transaction) -> None:
            for before_acting in self._unnoted:
                before_acting(tx.compartment(self._guard.item.compartment), self._report)

        if self._unnoted:
            await self._guard.write(note)
            self._unnoted = []

    async def _before_acting(self) -> None:
        if self._spending:
            await self._spending.check()
        await self.note_shown()

    def _replayed(self, name: str, arguments: Mapping[str, Any]) -> str | None:
        for line in self._done_before:
            if (line.speaker, line.details["arguments"]) == (name, arguments):
                self._done_before.remove(line)
                return line.text
        return None

    def _tell_watcher(self, *texts: str) -> None:
        adapter = self._guard.runtime.adapter(self._guard.item.address)
        if isinstance(adapter, Watches):
            adapter.given(self._guard.acting.profile.name, texts)
