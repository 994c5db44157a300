"""The `Turn` that an agent core is handed. It records what the core does, and the core cannot."""

from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from typing import Any, TypeVar

from bulkhead.gateway.agent.protocol import NoAnswer
from bulkhead.gateway.agent.tools import TOOLS, ToolContext, call_tool
from bulkhead.gateway.base import limits
from bulkhead.gateway.memory.context import Context
from bulkhead.gateway.memory.material import Material
from bulkhead.gateway.store.runs import Step
from bulkhead.gateway.store.transaction import CompartmentStore, Transaction
from bulkhead.gateway.store.transcript import Kind, Line
from bulkhead.gateway.turns.guard import Fenced, Guard

T = TypeVar("T")


class LiveTurn:
    tools = TOOLS

    def __init__(
        self,
        guard: Guard,
        material: Material,
        context: Context,
        steps: list[Step],
        show: Callable[[str], None],
    ) -> None:
        """`steps` collects those that are not stored yet."""
        self.text = material.message.text
        self.instructions = context.instructions
        self.entries = context.entries
        self._show = show
        self._guard = guard
        self._message = material.message
        self._report = context.report
        self._steps = steps
        self._done_before = list(material.progress)
        self._in_doubt: set[str] = set()
        self._calls = len(material.progress)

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
        self._steps.append(step)

    async def use_tool(self, name: str, arguments: Mapping[str, Any]) -> str:
        if name not in (tool.name for tool in self.tools):
            return "There is no such tool."
        self._calls += 1
        if self._calls > limits.STEPS_IN_A_TURN:
            return "This turn has used all its tool calls. Answer with what you have."
        context = ToolContext(
            scope=await self._guard.routed(lambda tx, scope: scope),
            trace=self._guard.item.trace,
            message=self._message,
            search=self._guard.runtime.search,
            write=self._write,
            report=self._report,
        )
        result = (await call_tool(context, name, arguments))[: limits.TOOL_RESULT_CHARACTERS]
        await self._guard.fenced(lambda tx: self._checkpoint(tx, name, arguments, result))
        return result

    async def effect(self, name: str, action: Callable[[], Awaitable[str]]) -> str:
        for line in self._done_before:
            if line.speaker == name:
                self._done_before.remove(line)
                return line.text
        if name in self._in_doubt:
            raise NoAnswer("the core tried again an effect whose outcome is unknown")
        item = self._guard.item
        entry = await self._guard.routed(
            lambda tx, scope: tx.scoped(scope).ledger.intend(item.trace, name)
        )
        try:
            result = await action()
        except BaseException:
            self._in_doubt.add(name)
            raise

        def settle(tx: Transaction) -> None:
            tx.compartment(item.compartment).ledger.settle(entry)

        def settle_and_keep(tx: Transaction) -> None:
            settle(tx)
            self._checkpoint(tx, name, {}, result)

        with suppress(Fenced):
            await self._guard.fenced(settle_and_keep)
            return result
        await self._guard.runtime.db.write(settle)  # It did happen, and the notice will say so.
        raise Fenced

    async def _write(self, work: Callable[[CompartmentStore], T]) -> T:
        return await self._guard.routed(lambda tx, scope: work(tx.scoped(scope)))

    def _checkpoint(
        self, tx: Transaction, name: str, arguments: Mapping[str, Any], result: str
    ) -> None:
        item = self._guard.item
        store = tx.compartment(item.compartment)
        line = Line(
            session=item.session,
            turn=item.turn,
            kind=Kind.TOOL,
            person=self._message.person,
            speaker=name,
            text=result,
            details={"arguments": dict(arguments)},
            private_to=self._message.private_to,
        )
        store.runs.checkpoint(item.trace, store.transcript.add(line))
        store.runs.add_steps(item.trace, [*self._steps, Step(kind="tool", name=name, outcome="ok")])
        self._steps.clear()
