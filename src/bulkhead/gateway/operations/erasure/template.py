"""The retention period that a template gives."""

from pydantic import Field

from bulkhead.adapters.wording import counted
from bulkhead.gateway.contracts.sections import FileModel
from bulkhead.gateway.contracts.templates import Onboarding, TemplateFields
from bulkhead.gateway.db.handle import CompartmentKey
from bulkhead.gateway.db.queries.audit import AuditKind
from bulkhead.gateway.operations.erasure.retention import MOST_DAYS, RetentionPeriods


class TemplateRetention(FileModel):
    retention_days: int | None = Field(
        default=None,
        ge=1,
        le=MOST_DAYS,
        description="How long it keeps its messages, memories and files.",
    )


def _retain(onboarding: Onboarding, entry: TemplateRetention) -> list[str]:
    store, compartment = onboarding.opened.tenant, onboarding.opened.compartment.id
    if (days := entry.retention_days) is None:
        return []
    assert store.tenant_id
    RetentionPeriods(store).set(CompartmentKey(store.tenant_id, compartment), days)
    store.audit.record(AuditKind.ADMIN, "retention.set", compartment=compartment, days=days)
    return [f"Retention: {counted(days, 'day')}"]


TEMPLATE_FIELDS = TemplateFields(model=TemplateRetention, apply=_retain)
