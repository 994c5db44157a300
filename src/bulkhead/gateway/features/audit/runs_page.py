"""Recent runs, and one turn's timeline. Neither shows what was said."""

from collections import defaultdict
from collections.abc import Sequence

from aiohttp import web

from bulkhead.gateway.contracts.pages import Missing, Page, Visit
from bulkhead.gateway.contracts.pagination import number_in
from bulkhead.gateway.db.handle import CompartmentKey, now
from bulkhead.gateway.db.queries.traces import Arrival, RunRecord
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.features.audit.timeline import duration, timeline
from bulkhead.gateway.features.memory.queries import Memories
from bulkhead.gateway.features.usage.pages import WORDING
from bulkhead.gateway.services.prompt.report import Report
from bulkhead.gateway.services.spend.queries import Amount, Spend
from bulkhead.gateway.web.console.names import names_for
from bulkhead.gateway.web.console.pages.compartments import open_compartment
from bulkhead.routing.ids import CompartmentId, TenantId

_LISTED = 25
"""Each compartment among them costs a query."""


async def list_recent(visit: Visit) -> web.Response:
    if typed := _trace_in(visit):
        return visit.redirect(f"/runs/{typed}")
    viewer, wanted, names = visit.viewer, visit.parameter("compartment"), await names_for(visit)

    def read(tx: Transaction) -> web.Response:
        store = tx.tenant(viewer.tenant.id)
        only = open_compartment(tx, visit, wanted).compartment if wanted else None
        found = store.arrivals.latest(
            viewer.confined_to,
            _LISTED + 1,
            compartment=only.id if only else None,
            before=number_in(visit, "before"),
        )
        arrivals = found[:_LISTED]
        return visit.render(
            "runs.html",
            only=only,
            arrivals=arrivals,
            older=arrivals[-1].id if found[_LISTED:] else None,
            runs=_runs_of(tx, viewer.tenant.id, arrivals),
            compartments=store.compartments.by_id({each.compartment for each in arrivals}),
            profiles=store.profiles.by_id({each.profile for each in arrivals}),
            names=names,
            duration=duration,
        )

    return await visit.db.read(read)


async def show(visit: Visit) -> web.Response:
    viewer, typed, names = visit.viewer, _trace_in(visit), await names_for(visit)

    def read(tx: Transaction) -> web.Response:
        arrivals = tx.tenant(viewer.tenant.id).arrivals
        opened = open_compartment(tx, visit, arrivals.compartment_of(typed) or "")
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
        recalled = [
            m for _, report in reports for m in (*report.memories, *report.dropped_memories)
        ]
        return visit.render(
            "run.html",
            arrival=arrival,
            compartment=opened.compartment,
            run=own,
            timeline=timeline(arrival, family, doings, profiles, now()),
            requests=[request for run in family for request in doings[run.id].requests],
            reports=reports,
            memories={m.id: m for m in Memories(store).by_id((), recalled if is_public else [])},
            spent=sum((charge.amount for charge in Spend(store).of_run(trace)), Amount()),
            profiles=profiles,
            names=names,
            duration=duration,
            **WORDING,
        )

    return await visit.db.read(read)


def _trace_in(visit: Visit) -> str:
    """People paste it with whatever stood around it in a notice: (trace `…`)."""
    kept = "".join(c if c.isalnum() else " " for c in visit.parameter("trace").casefold())
    return max(kept.split(), key=len, default="")


def _runs_of(
    tx: Transaction, tenant: TenantId, arrivals: Sequence[Arrival]
) -> dict[str, RunRecord]:
    traces = defaultdict[CompartmentId, list[str]](list)
    for arrival in arrivals:
        traces[arrival.compartment].append(arrival.trace)
    return {
        run.id: run
        for compartment, ids in traces.items()
        for run in tx.compartment(CompartmentKey(tenant, compartment)).traces.runs(ids)
    }


PAGES = (Page("/runs", list_recent, label="Runs"), Page("/runs/{trace}", show))
