"""Questions in a monthly report: the messages that were routed to the compartment."""

from bulkhead.gateway.contracts.figures import Figure, Measured, Month
from bulkhead.gateway.contracts.pages import OpenCompartment
from bulkhead.gateway.db.queries.audit import AuditKind
from bulkhead.gateway.db.tables.audit import audit
from bulkhead.routing.decisions import Reason


def _measure(opened: OpenCompartment, month: Month) -> Measured:
    by_people = audit.c.details["scheduled"].as_boolean().is_(None)
    return Measured.counts(month.count_audited(opened, AuditKind.ROUTING, Reason.BOUND, by_people))


FIGURES = (Figure("Questions", 10, _measure),)
