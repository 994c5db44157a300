"""The way of every tool call: the gate, perhaps an approval, the tool, and a checkpoint."""

import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import timedelta
from functools import partial
from typing import Any, NoReturn, TypeVar

from pydantic import ValidationError

from bulkhead.adapters.markdown import code_block, escape
from bulkhead.gateway.agent.protocol import AwaitsApproval
from bulkhead.gateway.agent.tools import Arguments, BadCall
from bulkhead.gateway.base import limits
from bulkhead.gateway.memory.report import Report
from bulkhead.gateway.store.approvals import Approval, Verdict
from bulkhead.gateway.store.handle import now
from bulkhead.gateway.store.runs import Step
from bulkhead.gateway.store.transaction import CompartmentStore, Transaction
from bulkhead.gateway.store.transcript import Kind, Line
from bulkhead.gateway.tools.gate import Gate
from bulkhead.gateway.tools.requests import approvers_of
from bulkhead.gateway.turns.approvals import check_not_lapsed
from bulkhead.gateway.turns.calls.context import TurnContext
from bulkhead.gateway.turns.calls.remote import RemoteCall, Result, check_arguments, unavailable
from bulkhead.gateway.turns.calls.results import MARKER_CHARACTERS, first_page
from bulkhead.gateway.turns.calls.toolbox import BUILT_INS, TOOL_NAME, Toolbox
from bulkhead.gateway.turns.endings import add_notice
from bulkhead.gateway.turns.guard import Fenced, Guard
from bulkhead.routing.policy import Right, Ruling, Source
from bulkhead.routing.roles import account
from bulkhead.routing.scope import Scope

T = TypeVar("T")

_NO_SUCH_TOOL = "There is no such tool, or it may not be used here."
_REFUSED = "A person denied this call, so it was not made. Do not ask again unless told to."


class Caller:
    def __init__(
        self,
        guard: Guard,
        toolbox: Toolbox,
        message: Line,
        report: Report,
        steps: list[Step],
        requests: list[Approval],
    ) -> None:
        """`steps` and `requests` collect what is not stored yet."""
        self._guard = guard
        self._toolbox = toolbox
        self._message = message
        self._report = report
        self._steps = steps
        self._requests = requests
        # About a third of the budget, at three characters to a token.
        self._page = min(limits.TOOL_RESULT_CHARACTERS, report.budget) - MARKER_CHARACTERS

    async def call(self, name: str, arguments: Mapping[str, Any], *, approved: bool = False) -> str:
        """Raises `AwaitsApproval`."""
        if not TOOL_NAME.fullmatch(name):
            return _NO_SUCH_TOOL
        scope, ruling = await self._guard.ruled(partial(self._rule, name=name))
        try:
            result = await self._attempt(scope, ruling, name, arguments, approved)
        except BadCall as problem:
            result = Result(str(problem), "failed")
        return await self.record(name, arguments, result)

    async def carry_out_decisions(self) -> bool:
        """Whether there were any. Raises `AwaitsApproval` or `Lapsed` if the turn cannot go on."""
        approvals = await self._write(self._approvals)
        decided = [
            each
            for each in approvals
            if each.state in (Verdict.APPROVED, Verdict.DENIED) and not each.carried_out
        ]
        for approval in decided:
            await self._carry_out(approval)
        check_not_lapsed(approvals)
        if any(each.state is Verdict.PENDING for each in approvals):
            raise AwaitsApproval
        return bool(decided)

    async def record(self, name: str, arguments: Mapping[str, Any], result: Result) -> str:
        """Settle it in the ledger and checkpoint it. Returns what the model is given."""

        def settle(tx: Transaction) -> None:
            if result.entry:
                ledger = tx.compartment(self._guard.item.compartment).ledger
                ledger.settle(result.entry, result.effect)

        def settle_and_keep(tx: Transaction) -> str:
            settle(tx)
            return self._checkpoint(tx, name, arguments, result)

        with suppress(Fenced):
            text = await self._guard.fenced(settle_and_keep)
            self._steps.clear()
            return text
        await self._guard.runtime.db.write(settle)  # It did happen, and the notice will say so.
        raise Fenced

    def _rule(self, tx: Transaction, scope: Scope, gate: Gate, name: str) -> tuple[Scope, Ruling]:
        ruling = gate.ruling(name)
        tx.scoped(scope).rulings.record(self._guard.item.trace, name, ruling)
        return scope, ruling

    async def _attempt(
        self, scope: Scope, ruling: Ruling, name: str, given: Mapping[str, Any], approved: bool
    ) -> Result:
        if ruling.right is Right.DENY:
            return Result(_NO_SUCH_TOOL, "denied")
        must_ask = ruling.right is Right.ASK and not approved
        if tool := BUILT_INS.get(name):
            context, arguments = self._context(scope), _parsed(tool.arguments, given)
            if must_ask:
                question = await tool.describe(context, arguments) if tool.describe else None
                self._ask(scope, ruling, name, given, question)
            return Result(await tool.run(context, arguments))
        if name not in self._toolbox.remote:
            for server, reason in self._toolbox.outages.items():
                if name.startswith(f"{server}_"):
                    return unavailable(name, reason)
            raise BadCall(_NO_SUCH_TOOL)
        server, remote = self._toolbox.remote[name]
        check_arguments(remote.schema, given)
        if must_ask:
            self._ask(scope, ruling, name, given, None)
        return await RemoteCall(self._guard, name, server, remote, given).run()

    def _ask(
        self,
        scope: Scope,
        ruling: Ruling,
        name: str,
        given: Mapping[str, Any],
        question: str | None,
    ) -> NoReturn:
        item, minutes = self._guard.item, self._guard.runtime.settings.approval_minutes
        approval = Approval(
            run_id=item.trace,
            session_id=item.session,
            turn=item.turn,
            position=len(self._requests),
            person_id=scope.person,
            tool=name,
            arguments=dict(given),
            question=question or _question(self._message.speaker, name, given),
            asker_is_staff=scope.speaker_is_staff,
            needs_approver=ruling.source in (Source.PROFILE, Source.COMPARTMENT),
            expires_at=now() + timedelta(minutes=minutes),
        )
        approvers = approvers_of(scope, approval)
        is_approver = not approvers or account(item.space, item.user) in approvers
        if scope.compartment.owner and not (scope.speaker_is_staff and is_approver):
            raise BadCall("It needs approval by somebody else, who cannot be asked in a DM.")
        if not any((each.tool, each.arguments) == (name, given) for each in self._requests):
            self._requests.append(approval)
        raise AwaitsApproval

    def _approvals(self, store: CompartmentStore) -> list[Approval]:
        store.approvals.expire(self._guard.item.trace)
        return store.approvals.of_run(self._guard.item.trace)

    async def _carry_out(self, approval: Approval) -> None:
        """It is spent first, so a crash can lose an approval and never use one twice."""
        if not await self._write(lambda store: store.approvals.carry_out(approval.id)):
            return
        if approval.state is Verdict.APPROVED:
            await self.call(approval.tool, approval.arguments, approved=True)
        else:
            await self.record(approval.tool, approval.arguments, Result(_REFUSED, "denied"))

    def _context(self, scope: Scope) -> TurnContext:
        return TurnContext(
            scope=scope,
            trace=self._guard.item.trace,
            message=self._message,
            search=self._guard.runtime.search,
            write=self._write,
            report=self._report,
            guard=self._guard,
            page=self._page,
        )

    async def _write(self, work: Callable[[CompartmentStore], T]) -> T:
        return await self._guard.routed(lambda tx, scope: work(tx.scoped(scope)))

    def _checkpoint(
        self, tx: Transaction, name: str, arguments: Mapping[str, Any], result: Result
    ) -> str:
        item = self._guard.item
        store = tx.compartment(item.compartment)
        line = Line(
            session=item.session,
            turn=item.turn,
            kind=Kind.TOOL,
            person=self._message.person,
            speaker=name,
            text=first_page(store, item.trace, result.text, self._page),
            details={"arguments": dict(arguments)},
            private_to=self._message.private_to,
        )
        store.runs.checkpoint(item.trace, store.transcript.add(line))
        step = Step(kind="tool", name=name, outcome=result.outcome)
        store.runs.add_steps(item.trace, [*self._steps, step])
        add_notice(store, self._guard.runtime.adapter(item.address), item, result.notice)
        return line.text


def _parsed(kind: type[Arguments], given: Mapping[str, Any]) -> Arguments:
    try:
        return kind.model_validate(given)
    except ValidationError as error:
        faults = [f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors()]
        raise BadCall(f"Bad arguments. {'; '.join(faults)}") from None


def _question(asker: str, tool: str, arguments: Mapping[str, Any]) -> str:
    """Every character of the arguments is shown, the invisible ones as escapes."""
    written = json.dumps(dict(arguments), ensure_ascii=False, indent=2)
    shown = "".join(c if c.isprintable() or c == "\n" else json.dumps(c)[1:-1] for c in written)
    if len(shown) > limits.APPROVAL_CHARACTERS:
        raise BadCall(
            f"It needs approval, and over {limits.APPROVAL_CHARACTERS} characters of arguments "
            "are too many to show."
        )
    return f"**May I run `{tool}` for {escape(asker)}?**\n\n{code_block(shown)}"
