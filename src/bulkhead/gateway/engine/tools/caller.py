"""The way of every tool call: the gate, perhaps an approval, the tool, and a checkpoint."""

import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

from pydantic import ValidationError

from bulkhead.gateway.base import limits
from bulkhead.gateway.base.metrics import Work
from bulkhead.gateway.contracts.tools import Arguments, BadCall, ToolSpec
from bulkhead.gateway.db.queries.approvals import Approval, Verdict
from bulkhead.gateway.db.queries.runs import Run, Step
from bulkhead.gateway.db.queries.transcript import Kind, Line
from bulkhead.gateway.db.stores import CompartmentStore
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.engine.agent.protocol import AwaitsApproval
from bulkhead.gateway.engine.agent.together import side_by_side
from bulkhead.gateway.engine.tools.asking import Asking, RuledCall
from bulkhead.gateway.engine.tools.consult import CONSULT, Consult
from bulkhead.gateway.engine.tools.context import GuardedContext
from bulkhead.gateway.engine.tools.remote import RemoteCall, check_arguments, unavailable
from bulkhead.gateway.engine.tools.result import Result
from bulkhead.gateway.engine.tools.results import MARKER_CHARACTERS, first_page
from bulkhead.gateway.engine.tools.toolbox import Toolbox
from bulkhead.gateway.engine.turns.approvals import check_not_lapsed
from bulkhead.gateway.engine.turns.endings import add_notice
from bulkhead.gateway.engine.turns.guard import Fenced, Guard
from bulkhead.gateway.engine.turns.staff_notices import is_among_staff, tell_staff_privately
from bulkhead.gateway.services.permissions.gate import Gate
from bulkhead.gateway.services.prompt.report import Report
from bulkhead.gateway.services.tool_servers.catalogue import TOOL_NAME
from bulkhead.routing.policy import Right
from bulkhead.routing.scope import Scope

T = TypeVar("T")
Parsed = TypeVar("Parsed", bound=Arguments)

_NO_SUCH_TOOL = "There is no such tool, or it may not be used here."
_REFUSED = "A person denied this call, so it was not made. Do not ask again unless told to."


class Consults(Protocol):
    async def ask(self, asked: Consult, given: Mapping[str, Any]) -> Result: ...

    async def unfinished(self) -> list[tuple[Run, Mapping[str, Any]]]: ...

    async def resume(self, run: Run) -> Result: ...


@dataclass(frozen=True, slots=True, kw_only=True)
class Caller:
    guard: Guard
    toolbox: Toolbox
    message: Line
    """The person's, also in a consulted run."""
    report: Report
    steps: list[Step]
    """Those that are not stored yet."""
    asking: Asking
    consults: Consults

    async def call(
        self, name: str, arguments: Mapping[str, Any], approval: Approval | None = None
    ) -> str:
        """Raises `AwaitsApproval`."""
        if not TOOL_NAME.fullmatch(name):
            return _NO_SUCH_TOOL
        if not _is_json(arguments):
            return await self.record(name, {}, Result("The arguments must be JSON.", "failed"))
        is_known = name in self.guard.runtime.tools or name in self.toolbox.remote
        whole = self.toolbox.remote[name].name if name in self.toolbox.remote else name

        def rule(tx: Transaction, scope: Scope, gate: Gate) -> RuledCall:
            gate = gate.knowing(self.toolbox.names)
            ruling = gate.ruling(whole)
            tx.scoped(scope).rulings.record(self.guard.acting.run, whole, ruling, is_known=is_known)
            return RuledCall(
                name=name,
                whole_name=whole,
                arguments=arguments,
                scope=scope,
                ruling=ruling,
                approvers=gate.approvers(whole),
                approval=approval,
            )

        # A name that the model made up is its own writing, and may quote someone.
        details = {"gen_ai.tool.name": name if is_known else "(unknown)"}
        with self.guard.runtime.monitor.watching(Work.TOOL_CALL, details) as span:
            call = await self.guard.write_with_policy(rule)
            try:
                result = await self._attempt(call)
            except BadCall as problem:
                result = Result(str(problem), "failed")
            except AwaitsApproval:
                span.outcome = "awaits_approval"
                raise
            span.outcome = result.outcome
        # In a personal compartment the credentials are the speaker's own to mend.
        if not result.notice or is_among_staff(call.scope) or call.scope.compartment.owner:
            return await self.record(name, arguments, result)
        text = await self.record(name, arguments, result.for_outsiders())
        await tell_staff_privately(self.guard, call.scope, [result.notice])
        return text

    async def take_up(self) -> None:
        """Finish what a resumed run had begun. Raises `AwaitsApproval` or `Lapsed` if it cannot."""
        unfinished = await self.consults.unfinished()
        approvals = await self._write(self._approvals)
        waits = any(each.state is Verdict.PENDING for each in approvals)
        for approval in approvals:
            if approval.state in (Verdict.APPROVED, Verdict.DENIED) and not approval.carried_out:
                waits |= not await side_by_side([self._carry_out(approval)])
        check_not_lapsed(approvals)
        finished = await side_by_side([self._resume(*each) for each in unfinished])
        if waits or len(finished) < len(unfinished):
            raise AwaitsApproval

    async def record(self, name: str, arguments: Mapping[str, Any], result: Result) -> str:
        """Settle it in the ledger and checkpoint it. Returns what the model is given."""
        # Taken now, since calls that run side by side would each store them.
        steps = [*self.steps, Step(kind="tool", name=name, outcome=result.outcome)]
        self.steps.clear()

        def settle(tx: Transaction) -> None:
            if result.entry:
                ledger = tx.compartment(self.guard.item.compartment).ledger
                ledger.settle(result.entry, result.effect)

        def settle_and_keep(tx: Transaction) -> str:
            settle(tx)
            store = tx.compartment(self.guard.item.compartment)
            store.runs.add_steps(self.guard.acting.run, steps)
            return self._checkpoint(store, name, arguments, result)

        with suppress(Fenced):
            return await self.guard.write(settle_and_keep)
        await self.guard.runtime.db.write(settle)  # It did happen, and the notice will say so.
        raise Fenced

    @property
    def _page(self) -> int:
        """About a third of the budget, at three characters to a token."""
        return min(limits.TOOL_RESULT_CHARACTERS, self.report.budget) - MARKER_CHARACTERS

    async def _attempt(self, call: RuledCall) -> Result:
        name, given = call.name, call.arguments
        if call.ruling.right is Right.DENY:
            return Result(_NO_SUCH_TOOL, "denied")
        if name == CONSULT:
            asked = _parsed(Consult, given)
            self.asking.clear(call)
            return await self.consults.ask(asked, given)
        if isinstance(tool := self.guard.runtime.tools.get(name), ToolSpec):
            arguments = _parsed(tool.arguments, given)
            context = GuardedContext(
                self.guard, name, call.scope, self.message, self.report, self._page
            )
            self.asking.clear(call, await tool.review(context, arguments) if tool.review else None)
            return Result(await tool.run(context, arguments))
        if name not in self.toolbox.remote:
            for server, reason in self.toolbox.outages.items():
                if name.startswith(f"{server}_") and self.toolbox.may_tell_of(server):
                    return unavailable(name, reason)
            raise BadCall(_NO_SUCH_TOOL)
        listed = self.toolbox.remote[name]
        check_arguments(listed.remote.schema, given)
        self.asking.clear(call)
        return await RemoteCall(self.guard, name, listed.server, listed.remote, given).run()

    def _approvals(self, store: CompartmentStore) -> list[Approval]:
        store.approvals.expire(self.guard.acting.run)
        return store.approvals.of_run(self.guard.acting.run)

    async def _carry_out(self, approval: Approval) -> None:
        """It is spent first, so a crash can lose an approval and never use one twice."""
        if not await self._write(lambda store: store.approvals.carry_out(approval.id)):
            return
        if approval.state is Verdict.APPROVED:
            await self.call(approval.tool, approval.arguments, approval)
        else:
            await self.record(approval.tool, approval.arguments, Result(_REFUSED, "denied"))

    async def _resume(self, run: Run, arguments: Mapping[str, Any]) -> None:
        await self.record(CONSULT, arguments, await self.consults.resume(run))

    async def _write(self, work: Callable[[CompartmentStore], T]) -> T:
        return await self.guard.write_in_scope(lambda tx, scope: work(tx.scoped(scope)))

    def _checkpoint(
        self, store: CompartmentStore, name: str, arguments: Mapping[str, Any], result: Result
    ) -> str:
        item, acting = self.guard.item, self.guard.acting
        line = Line(
            session=item.session,
            turn=item.turn,
            kind=Kind.ASIDE if acting.lent else Kind.TOOL,
            person=self.message.person,
            speaker=name,
            text=first_page(store, item.trace, result.text, self._page),
            details={"arguments": dict(arguments)},
            private_to=self.message.private_to,
        )
        store.runs.checkpoint(acting.run, store.transcript.add(line))
        if result.closing:
            result.closing(store)
        add_notice(store, self.guard.runtime.adapter(item.address), item, result.notice)
        return line.text


def _is_json(arguments: Mapping[str, Any]) -> bool:
    """Python's parsers take NaN, which PostgreSQL would refuse only after the tool had run."""
    try:
        json.dumps(dict(arguments), allow_nan=False)
    except (TypeError, ValueError):
        return False
    return True


def _parsed(kind: type[Parsed], given: Mapping[str, Any]) -> Parsed:
    try:
        return kind.model_validate(given)
    except ValidationError as error:
        faults = [f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors()]
        raise BadCall(f"Bad arguments. {'; '.join(faults)}") from None
