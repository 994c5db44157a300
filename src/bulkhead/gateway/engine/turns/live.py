"""The `Turn` that an agent core is handed. It records what the core does, and the core cannot."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Any

from bulkhead.adapters.protocol import Watches
from bulkhead.gateway.base import limits
from bulkhead.gateway.base.refusal import NoAnswer
from bulkhead.gateway.db.queries.runs import Step
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.engine.agent.protocol import Tool
from bulkhead.gateway.engine.prompt.loading import Prompt
from bulkhead.gateway.engine.tools.caller import Caller
from bulkhead.gateway.engine.tools.result import Result
from bulkhead.gateway.engine.turns.guard import Guard


class LiveTurn:
    def __init__(
        self,
        guard: Guard,
        prompt: Prompt,
        tools: Sequence[Tool],
        caller: Caller,
        *,
        show: Callable[[str], None],
        record: Callable[[Step], None],
        replays: bool,
    ) -> None:
        """`replays` is for a core that starts from the top when its turn is resumed."""
        inputs, context = prompt.inputs, prompt.context
        self.text = inputs.message.text
        self.instructions = context.instructions
        self.entries = context.entries
        self.tools = tools
        self._guard = guard
        self._report = context.report
        self._unnoted = [each.before_acting for _, each in inputs.proposals if each.before_acting]
        self._caller = caller
        self._show = show
        self._record = record
        self._done_before = list(inputs.progress) if replays else []
        self._in_doubt: set[str] = set()
        self._calls = len(inputs.progress)
        self._tell_watcher(
            self.instructions,
            *(tool.description for tool in tools),
            *(entry.text for entry in self.entries),
        )

    def show(self, text: str) -> None:
        self._show(text)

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
        self._record(step)

    async def use_tool(self, name: str, arguments: Mapping[str, Any]) -> str:
        if (result := self._replayed(name, arguments)) is not None:
            return result
        self._calls += 1
        if self._calls > limits.STEPS_IN_A_TURN:
            return "This turn has used all its tool calls. Answer with what you have."
        await self.note_shown()
        result = await self._caller.call(name, arguments)
        self._tell_watcher(result)
        return result

    async def effect(self, name: str, action: Callable[[], Awaitable[str]]) -> str:
        if (result := self._replayed(name, {})) is not None:
            return result
        if name in self._in_doubt:
            raise NoAnswer("the core tried again an effect whose outcome is unknown")
        await self.note_shown()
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
