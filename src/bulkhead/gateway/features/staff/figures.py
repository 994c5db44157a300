"""Handoffs in a monthly report."""

from bulkhead.gateway.contracts.figures import Figure, Measured, Month
from bulkhead.gateway.contracts.pages import OpenCompartment
from bulkhead.gateway.db.queries.audit import AuditKind


def _measure(opened: OpenCompartment, month: Month) -> Measured:
    return Measured.counts(month.count_audited(opened, AuditKind.ADMIN, "handoff.begin"))


FIGURES = (Figure("Handoffs", 30, _measure),)
