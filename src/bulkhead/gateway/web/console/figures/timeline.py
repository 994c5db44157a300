"""Puts what a turn and its child runs did on one line of time."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from bulkhead.adapters.wording import counted
from bulkhead.gateway.db.queries.runs import Step
from bulkhead.gateway.db.queries.traces import Arrival, Doings, RunRecord
from bulkhead.gateway.services.permissions.gate import describe_ruling
from bulkhead.routing.ids import ProfileId


@dataclass(frozen=True, slots=True, kw_only=True)
class Event:
    kind: str
    """`route`, `run`, `model`, `permission` or `tool`."""
    name: str
    outcome: str = "ok"
    detail: str = ""
    """In Markdown."""
    depth: int = 0
    start: datetime
    end: datetime | None = None
    """`None` for what takes no time."""


@dataclass(frozen=True, slots=True)
class Timeline:
    events: list[Event]
    start: datetime
    length: timedelta

    def across(self, moment: datetime) -> float:
        return round(100 * ((moment - self.start) / self.length), 2) if self.length else 0


def timeline(
    arrival: Arrival,
    family: Sequence[RunRecord],
    doings: Mapping[str, Doings],
    profiles: Mapping[ProfileId, str],
    now: datetime,
) -> Timeline:
    def of_run(run: RunRecord, depth: int) -> Iterator[Event]:
        yield Event(
            kind="run",
            name=profiles[run.profile],
            outcome=run.status,
            detail=f"Version {run.profile_version}" + (f", run `{run.id}`" if run.parent else ""),
            depth=depth,
            start=run.started_at,
            end=run.ended_at or now,
        )
        children = [child for child in family if child.parent == run.id]
        strands = [[event] for event in _doings(run, doings[run.id], children, depth + 1)]
        strands += [list(of_run(child, depth + 1)) for child in children]
        for strand in sorted(strands, key=lambda strand: strand[0].start):
            yield from strand

    events = [Event(kind="route", name="", start=arrival.at)]
    events += [event for run in family if run.parent is None for event in of_run(run, 0)]
    moments = [moment for event in events for moment in (event.start, event.end) if moment]
    return Timeline(events, min(moments), max(moments) - min(moments))


def duration(length: timedelta) -> str:
    seconds = max(length.total_seconds(), 0)
    if seconds < 1:
        return f"{seconds * 1000:.0f} ms"
    return f"{seconds:.1f} s" if seconds < 120 else f"{seconds / 60:,.0f} min"


def _doings(
    run: RunRecord, doings: Doings, children: Sequence[RunRecord], depth: int
) -> Iterator[Event]:
    """Only a step's end is kept. A tool began when it was ruled on, and a model after the rest."""
    for ruled in doings.rulings:
        yield Event(
            kind="permission",
            name=ruled.tool,
            outcome=ruled.ruling.right,
            detail=describe_ruling(ruled.ruling).partition(", ")[2],
            depth=depth,
            start=ruled.at,
        )
    ends = [step.ended_at for step in doings.steps] + [c.ended_at for c in children if c.ended_at]
    for step in doings.steps:
        ruled_on = [r.at for r in doings.rulings if (step.kind, step.name) == ("tool", r.tool)]
        earlier = [moment for moment in ruled_on or ends if moment < step.ended_at]
        yield Event(
            kind=step.kind,
            name=step.name,
            outcome=step.outcome if step.kind == "tool" or step.outcome == "ok" else "failed",
            detail=_tokens(step),
            depth=depth,
            start=max(earlier, default=run.started_at),
            end=step.ended_at,
        )


def _tokens(step: Step) -> str:
    if not (step.input_tokens or step.output_tokens):
        return ""
    return f"{counted(step.input_tokens, 'token')} in, {step.output_tokens:,} out"
