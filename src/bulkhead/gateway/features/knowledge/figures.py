"""The share of answers with a source, in a monthly report."""

from bulkhead.adapters.wording import counted
from bulkhead.gateway.contracts.figures import Figure, Measured, Month
from bulkhead.gateway.contracts.pages import OpenCompartment
from bulkhead.gateway.db.queries.runs import Status
from bulkhead.gateway.db.tables.compartment import runs


def _measure(opened: OpenCompartment, month: Month) -> Measured:
    if month.may_lack_runs:
        return Measured(None, "No longer known for a month so long ago")
    has_source = runs.c.report["has_source"].as_boolean()
    answered = (runs.c.status == Status.ANSWERED, runs.c.parent_id.is_(None))
    could, did = (
        sum(month.count(opened.store, runs.c.started_at, *answered, condition).values())
        for condition in (has_source.is_not(None), has_source.is_(True))
    )
    if not could:
        return Measured(None, "No answer had documents to draw on")
    return Measured.share(did, could, f"{did:,} of {counted(could, 'answer')}")


FIGURES = (Figure("Answered with a source", 20, _measure),)
