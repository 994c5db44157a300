"""The spending cap that a template gives."""

from pydantic import Field

from bulkhead.gateway.contracts.sections import FileModel
from bulkhead.gateway.contracts.templates import Onboarding, TemplateFields
from bulkhead.gateway.features.usage.section import CapSection, cap_of
from bulkhead.gateway.services.spend.amounts import describe_cap
from bulkhead.gateway.services.spend.queries import COMPARTMENT, Budgets, subject


class TemplateCaps(FileModel):
    caps: CapSection | None = Field(
        default=None, description="Its monthly cap, as in { dollars = 50 }."
    )


def _set_cap(onboarding: Onboarding, entry: TemplateCaps) -> list[str]:
    if entry.caps is None:
        return []
    opened, cap = onboarding.opened, cap_of(entry.caps)
    Budgets(opened.tenant).set_cap(subject(COMPARTMENT, opened.compartment.id), cap)
    return [f"Monthly cap: {describe_cap(cap)}"]


TEMPLATE_FIELDS = TemplateFields(model=TemplateCaps, apply=_set_cap)
