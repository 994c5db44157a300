"""A turn's child runs. Each has the turn's compartment, fence and budget, and its own trace."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field, replace

from bulkhead.gateway.base.refusal import NoAnswer
from bulkhead.gateway.db.queries.approvals import Approval
from bulkhead.gateway.db.queries.inbox import InboxItem
from bulkhead.gateway.db.queries.runs import Status, Step
from bulkhead.gateway.db.queries.transcript import Line
from bulkhead.gateway.db.stores import CompartmentStore
from bulkhead.gateway.engine.agent.protocol import AwaitsApproval
from bulkhead.gateway.engine.turns.acting_profile import ActingProfile
from bulkhead.gateway.engine.turns.activity import Activity
from bulkhead.gateway.engine.turns.progress import Progress
from bulkhead.gateway.engine.turns.start import Start
from bulkhead.gateway.engine.turns.steering import Steering
from bulkhead.gateway.services.prompt.report import Report
from bulkhead.gateway.services.spend.meter import Meter


@dataclass(frozen=True, slots=True, kw_only=True)
class RunSpec:
    """What one run of a turn is to do."""

    start: Start
    progress: Progress
    activity: Activity
    requests: list[Approval]
    """The whole turn's requests for approval that are not stored yet."""
    steps: list[Step] = field(default_factory=list)
    """This run's that are not stored yet."""
    meter: Meter | None = None
    """The turn's own, for its own run. A child makes another."""
    steering: Steering | None = None
    """Only the turn's own run is steered."""
    just_resolved: bool = False
    """Whether nothing has been waited for since `start` was resolved."""
    is_for_people: bool = False
    """Whether its answer is the turn's."""
    streams: bool = False
    """Whether that is shown as it comes."""
    question: Line | None = None
    """Asked in place of the conversation."""
    brief: str = ""
    handed_over: Mapping[str, str] = field(default_factory=dict)

    async def child(self, acting: ActingProfile, *, resumed: bool) -> "RunSpec":
        guard = replace(self.start.guard, acting=acting)
        scope = await guard.write_in_scope(lambda tx, scope: scope)
        start = replace(self.start, scope=scope, guard=guard, resumed=resumed)
        return RunSpec(
            start=start, progress=self.progress, activity=self.activity, requests=self.requests
        )

    async def store_steps(self) -> None:
        guard = self.start.guard
        await guard.write_in_scope(
            lambda tx, scope: tx.scoped(scope).runs.add_steps(guard.acting.run, self.steps)
        )
        self.steps.clear()


Answer = Callable[[RunSpec], Awaitable[tuple[str, Report]]]


def end_child(
    store: CompartmentStore, item: InboxItem, run: str, status: Status, report: Report | None = None
) -> None:
    """With whatever it had begun."""
    for child in store.runs.children(item, run):
        if child.status is Status.RUNNING:
            end_child(store, item, child.trace, Status.STOPPED)
    store.approvals.close(run)
    store.runs.end(run, status, report.model_dump(mode="json") if report else None)


async def answer_as_child(answer: Answer, part: RunSpec) -> tuple[str, Report]:
    try:
        outcome = await answer(part)
    except (AwaitsApproval, NoAnswer):
        await part.store_steps()
        raise
    await part.store_steps()
    return outcome
