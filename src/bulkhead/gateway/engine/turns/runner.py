"""Runs one turn, from its message in the inbox to its answer or notice in the outbox."""

import asyncio
from contextlib import AbstractAsyncContextManager, nullcontext
from dataclasses import dataclass

import structlog

from bulkhead.adapters.errors import LookupFailed
from bulkhead.adapters.protocol import Observes, ShowsWork
from bulkhead.gateway.base.metrics import Work
from bulkhead.gateway.base.refusal import NoAnswer
from bulkhead.gateway.base.tracing import Span
from bulkhead.gateway.db.queries.approvals import Approval
from bulkhead.gateway.db.queries.audit import acting_as
from bulkhead.gateway.db.queries.inbox import InboxItem, Stage
from bulkhead.gateway.db.queries.outbox import OutboxPiece
from bulkhead.gateway.db.queries.runs import Status, Step
from bulkhead.gateway.db.queries.silent_runs import SilentRuns
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.engine.agent.models import NotSetUp
from bulkhead.gateway.engine.agent.outside.core import AgentNotSetUp
from bulkhead.gateway.engine.agent.protocol import AwaitsApproval, Filtered, TooManySteps
from bulkhead.gateway.engine.delivery.delivery import Delivery, begin_delivery
from bulkhead.gateway.engine.delivery.drafts import drafting
from bulkhead.gateway.engine.delivery.steps_post import showing_steps
from bulkhead.gateway.engine.prompt.builder import OverBudget
from bulkhead.gateway.engine.prompt.describing import describe_report
from bulkhead.gateway.engine.runtime import Runtime
from bulkhead.gateway.engine.turns import answering, endings, silence
from bulkhead.gateway.engine.turns.appearance import pieces_under
from bulkhead.gateway.engine.turns.approvals import Lapsed, park, pieces_asking
from bulkhead.gateway.engine.turns.children import RunSpec
from bulkhead.gateway.engine.turns.guard import Fenced, RouteChanged
from bulkhead.gateway.engine.turns.keeping import keep_answer
from bulkhead.gateway.engine.turns.offers import make_offers, offers_in
from bulkhead.gateway.engine.turns.progress import Progress
from bulkhead.gateway.engine.turns.reading import NothingToRead, require_content, take_files
from bulkhead.gateway.engine.turns.staff_notices import is_among_staff, tell_staff_privately
from bulkhead.gateway.engine.turns.staffing import hold_answer, is_reviewed
from bulkhead.gateway.engine.turns.start import Start, start_turn
from bulkhead.gateway.engine.turns.steering import Steering
from bulkhead.gateway.engine.turns.tail import notice_of_missing, read_tail
from bulkhead.gateway.engine.turns.teamwork import Overflow
from bulkhead.gateway.services.prompt.report import Report
from bulkhead.gateway.services.resolution.lookups import Presence
from bulkhead.gateway.services.resolution.private_doors import vet
from bulkhead.gateway.services.spend.meter import Meter, OverCap
from bulkhead.routing.roles import account
from bulkhead.routing.scope import Scope

log = structlog.get_logger()


async def run_turn(runtime: Runtime, item: InboxItem) -> Delivery | None:
    """Gives its answer's delivery, if that has begun.

    If it raises, the message is still waiting, and will be tried again.
    """
    with runtime.monitor.watching(Work.TURN, _ids(item)) as span:
        start = await start_turn(runtime, item)
        if start is None:
            span.outcome = "not_started"
            return None
        meter = Meter(
            runtime.db,
            runtime.settings,
            runtime.monitor,
            item.compartment,
            start.scope.person,
            item.trace,
            defers_last_call=True,
        )
        run = _Run(runtime, item, start, meter, [], span, Steering(start))
        try:
            with acting_as(account(item.space, item.user)):
                async with _sign_of_life(runtime, item, start):
                    await run.to_its_end()
        except Fenced:
            log.info("turn fenced off")
        finally:
            await meter.settle_deferred()
        return run.delivery


def _ids(item: InboxItem) -> dict[str, str]:
    return {
        "bulkhead.trace": item.trace,
        "bulkhead.tenant": item.compartment.tenant,
        "bulkhead.compartment": item.compartment.id,
        "bulkhead.session": item.session,
        "bulkhead.platform": item.address.platform.value,
    }


def _sign_of_life(
    runtime: Runtime, item: InboxItem, start: Start
) -> AbstractAsyncContextManager[None]:
    adapter = runtime.adapter(item.address)
    if isinstance(adapter, ShowsWork) and not (item.schedule or start.is_reviewed):
        return adapter.working(item.address, item.message)
    return nullcontext()


class _OffersFirst(Exception):
    """The turn left something to be decided, and whom to ask takes look-ups."""


@dataclass(slots=True)
class _Run:
    runtime: Runtime
    item: InboxItem
    start: Start
    meter: Meter
    steps: list[Step]
    span: Span
    steering: Steering
    delivery: Delivery | None = None

    async def to_its_end(self) -> None:
        try:
            await self._answer_or_wait()
        except Lapsed as lapse:
            await self._end(Status.STOPPED, str(lapse), "an approval lapsed")
        except NothingToRead as error:
            await self._end(Status.STOPPED, str(error), "nothing in the message could be read")
        except OverCap as error:
            await self._end_for_staff(Status.STOPPED, endings.over_cap(error.kind), str(error))
        except RouteChanged:
            await self._end(Status.WITHHELD, "", "the route changed")
        except NotSetUp as error:
            await self._end_for_staff(Status.FAILED, endings.NOT_SET_UP, str(error))
        except AgentNotSetUp as error:
            notice = f"I could not ask the agent that answers here: {error}."
            await self._end_for_staff(Status.FAILED, notice, str(error))
        except Overflow as error:
            await self._end_for_staff(Status.FAILED, error.notice, str(error))
        except TooManySteps as error:
            await self._end(Status.FAILED, endings.TOO_MANY_STEPS, str(error))
        except Filtered as error:
            await self._end(Status.FAILED, endings.FILTERED, str(error))
        except NoAnswer as error:
            await self._end(Status.FAILED, endings.FAILED, str(error))
        except OverBudget as error:
            notice = endings.over_budget(error.needed, error.budget)
            await self._end_for_staff(Status.FAILED, notice, str(error), endings.TOO_LONG)

    async def _answer_or_wait(self) -> None:
        requests: list[Approval] = []
        try:
            async with asyncio.timeout(self.runtime.settings.turn_seconds) as limit:
                answer, report = await self._answer(requests)
        except AwaitsApproval:
            await self._wait_for(requests)
        except TimeoutError:
            if not limit.expired():
                raise
            await self._end(Status.FAILED, endings.TIMED_OUT, "the turn took too long")
        else:
            await self._finish(answer, report)

    async def _answer(self, requests: list[Approval]) -> tuple[str, Report]:
        start, guard = self.start, self.start.guard
        took_files = await take_files(start)
        if reads_tail := self.item.reads_tail and not self.item.parked_until:
            await read_tail(guard, start.scope, start.session, start.presence)
        await require_content(start)
        async with drafting(start) as show, showing_steps(start) as activity:
            progress = Progress(show, of_team=start.scope.profile.team is not None)
            part = RunSpec(
                start=start,
                progress=progress,
                activity=activity,
                steering=self.steering,
                requests=requests,
                steps=self.steps,
                meter=self.meter,
                just_resolved=not (start.resumed or took_files or reads_tail),
                is_for_people=True,
                streams=not self.item.schedule,
                brief=silence.BRIEF if self.item.schedule else "",
            )
            return await answering.answer(part)

    async def _wait_for(self, requests: list[Approval]) -> None:
        guard, item = self.start.guard, self.item
        scope = await guard.write_with_policy(lambda tx, scope, gate: scope)
        pieces = await pieces_asking(self.runtime, item, scope, requests)

        def record(tx: Transaction) -> None:
            tx.compartment(item.compartment).runs.add_steps(item.trace, self.steps)
            park(tx, item, requests, pieces, self.steering.turns)

        await guard.write(record)
        self.span.outcome = "awaits_approval"
        log.info("turn waits for approval")

    async def _finish(self, answer: str, report: Report) -> None:
        runtime, item = self.runtime, self.item
        if item.schedule and silence.says_nothing(answer):
            await self._finish_silently(item.schedule, answer, report)
            return
        adapter = runtime.adapter(item.address)
        pieces = await pieces_under(self.start.appearance, runtime, item, answer)
        if not pieces:
            raise NoAnswer("the answer was empty")
        try:
            await self._store(answer, report, pieces, offers=None)
        except _OffersFirst:
            offers = await make_offers(runtime, item)
            await self._store(answer, report, pieces, offers)
        self.span.outcome = Status.ANSWERED
        log.info("turn answered", pieces=len(pieces), tokens=report.tokens)
        runtime.embed_soon(item.compartment)
        if isinstance(adapter, Observes):
            scope = self.start.scope
            told = await runtime.db.read(
                lambda tx: describe_report(runtime.context_sources, tx.scoped(scope), scope, report)
            )
            adapter.reported(item.address, item.message, told)

    async def _finish_silently(self, schedule: str, answer: str, report: Report) -> None:
        runtime, item = self.runtime, self.item

        def record(tx: Transaction, scope: Scope) -> None:
            store, adapter = tx.scoped(scope), runtime.adapter(item.address)
            private_to = self.start.scope.private_to or scope.private_to
            endings.clear_away(store, item, runtime.tools.values())
            self.steering.answered(tx)
            keep_answer(runtime, store, item, scope, answer, private_to)
            endings.add_notice(store, adapter, item, endings.unknown_effects(store, item.trace))
            store.runs.add_steps(item.trace, self.steps)
            store.runs.end(item.trace, Status.ANSWERED, report.model_dump(mode="json"))
            SilentRuns(store).keep_only(item.session, item.turn, schedule)
            tx.inbox.advance(item.turn, Stage.DELIVERING)

        await self.start.guard.write_in_scope(record)
        self.span.outcome = Status.ANSWERED
        log.info("turn had nothing to say", tokens=report.tokens)

    async def _store(
        self,
        answer: str,
        report: Report,
        pieces: list[OutboxPiece],
        offers: list[OutboxPiece] | None,
    ) -> None:
        """One transaction has the spend, the answer, its posts and the start of their delivery."""
        runtime, item, guard = self.runtime, self.item, self.start.guard
        adapter = runtime.adapter(item.address)
        presence = await guard.presence()
        may_post = not self.start.at_door or await self._vet_door(presence)

        def record(tx: Transaction) -> Delivery | None:
            scope = guard.scope(tx, presence, guard.acting.profile)
            if offers is None and offers_in(tx, runtime, item, scope):
                raise _OffersFirst
            store = tx.scoped(scope)
            # The answer draws on what was readable when the turn began, so it keeps that privacy.
            private_to = self.start.scope.private_to or scope.private_to
            endings.clear_away(store, item, runtime.tools.values())
            self.steering.answered(tx)
            if is_held := is_reviewed(tx, runtime, scope):
                hold_answer(
                    tx, runtime, item, scope, answer, private_to=private_to, offers=offers or ()
                )
            else:
                if self.start.is_reviewed:  # It was turned off meanwhile.
                    store.outbox.release_held(item.turn)
                for piece in (*pieces, *(offers or ())):
                    store.outbox.add(item, piece)
                keep_answer(runtime, store, item, scope, answer, private_to)
            endings.add_notice(store, adapter, item, endings.unknown_effects(store, item.trace))
            endings.add_notice(store, adapter, item, notice_of_missing(store, item))
            store.runs.add_steps(item.trace, self.steps)
            status = Status.WITHHELD if is_held else Status.ANSWERED
            store.runs.end(item.trace, status, report.model_dump(mode="json"))
            tx.inbox.advance(item.turn, Stage.DELIVERING)
            return begin_delivery(runtime, item, store.outbox) if may_post and not is_held else None

        self.delivery = await self.meter.settle_deferred_with(guard.write, record)

    async def _vet_door(self, presence: Presence) -> bool:
        """False if the platform does not say who reads. The answer then waits in the outbox."""
        try:
            await vet(self.runtime.lookups(self.item.address), presence.location)
        except LookupFailed:
            return False
        return True

    async def _end_for_staff(
        self, status: Status, notice: str, reason: str, for_outsiders: str = endings.CANNOT
    ) -> None:
        """End with a notice that only staff may read."""
        if not is_among_staff(self.start.scope):
            await tell_staff_privately(self.start.guard, self.start.scope, [notice])
            notice = for_outsiders
        await self._end(status, notice, reason)

    async def _end(self, status: Status, notice: str, reason: str) -> None:
        item = self.item
        log.warning("turn not answered", status=status, reason=reason)

        def record(tx: Transaction) -> None:
            tx.compartment(item.compartment).runs.add_steps(item.trace, self.steps)
            words = notice or endings.withheld_notice(tx, item)
            endings.end_unanswered(tx, self.runtime, item, status, words)

        await self.start.guard.write(record)
        self.span.outcome = status
