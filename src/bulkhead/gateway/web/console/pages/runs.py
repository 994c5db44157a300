"""Recent runs, and one turn's timeline. Neither shows what was said."""

from collections import defaultdict
from collections.abc import Sequence

from bulkhead.gateway.contracts.pages import Link, Missing, Page, Redirect, View, Visit
from bulkhead.gateway.contracts.pagination import number_in
from bulkhead.gateway.db.handle import now
from bulkhead.gateway.db.queries.traces import Arrival, RunRecord
from bulkhead.gateway.features.blocks.context import BlockNotes
from bulkhead.gateway.features.memory.queries import Memories, MemoryNotes
from bulkhead.gateway.services.prompt.report import Report
from bulkhead.gateway.services.spend.queries import Amount, Spend
from bulkhead.gateway.web.console.figures.timeline import duration, timeline
from bulkhead.routing.ids import CompartmentId

_LISTED = 25
"""Each compartment among them costs a query."""


def list_recent(visit: Visit) -> View | Redirect:
    if typed := _trace_in(visit):
        return Redirect(f"/runs/{typed}")
    viewer, wanted = visit.viewer, visit.parameter("compartment")

    store = visit.store
    only = visit.open(wanted).compartment if wanted else None
    found = store.arrivals.latest(
        viewer.confined_to,
        _LISTED + 1,
        compartment=only.id if only else None,
        before=number_in(visit, "before"),
    )
    arrivals = found[:_LISTED]
    return View(
        "runs.html",
        only=only,
        arrivals=arrivals,
        older=arrivals[-1].id if found[_LISTED:] else None,
        runs=_runs_of(visit, arrivals),
        compartments=store.compartments.by_id({each.compartment for each in arrivals}),
        profiles=store.profiles.by_id({each.profile for each in arrivals}),
        duration=duration,
    )


def show(visit: Visit) -> View:
    viewer, typed = visit.viewer, _trace_in(visit)

    arrivals = visit.store.arrivals
    opened = visit.open(arrivals.compartment_of(typed) or "")
    store = opened.store
    family = store.traces.family(typed)
    own = next((run for run in family if run.parent is None), None)
    trace = own.id if own else typed
    arrival = next(iter(arrivals.latest(viewer.confined_to, 1, trace=trace)), None)
    if arrival is None:
        raise Missing
    doings = store.traces.doings([run.id for run in family])
    by_id = opened.tenant.profiles.by_id({run.profile for run in family})
    profiles = {profile.id: profile.name for profile in by_id.values()}
    reports = [(run, Report.model_validate(run.report)) for run in family if run.report]
    # Which memories a question called up would tell what a private place was talking about.
    is_public = store.traces.was_public(trace)
    noted = [report.notes(MemoryNotes) for _, report in reports]
    recalled = [m for notes in noted for m in (*notes.memories, *notes.dropped_memories)]
    return View(
        "run.html",
        arrival=arrival,
        compartment=opened.compartment,
        run=own,
        timeline=timeline(arrival, family, doings, profiles, now()),
        requests=[request for run in family for request in doings[run.id].requests],
        reports=[(run, r, r.notes(MemoryNotes), r.notes(BlockNotes)) for run, r in reports],
        memories={m.id: m for m in Memories(store).by_id((), recalled if is_public else [])},
        spent=sum((charge.amount for charge in Spend(store).of_run(trace)), Amount()),
        profiles=profiles,
        duration=duration,
    )


def _trace_in(visit: Visit) -> str:
    """People paste it with whatever stood around it in a notice: (trace `…`)."""
    kept = "".join(c if c.isalnum() else " " for c in visit.parameter("trace").casefold())
    return max(kept.split(), key=len, default="")


def _runs_of(visit: Visit, arrivals: Sequence[Arrival]) -> dict[str, RunRecord]:
    traces = defaultdict[CompartmentId, list[str]](list)
    for arrival in arrivals:
        traces[arrival.compartment].append(arrival.trace)
    return {
        run.id: run
        for opened in visit.open_all(traces.keys())
        for run in opened.store.traces.runs(traces[opened.compartment.id])
    }


PAGES = (
    Page("/runs", list_recent, link=Link("Runs", 80), names_places=True),
    Page("/runs/{trace}", show, names_places=True),
)
