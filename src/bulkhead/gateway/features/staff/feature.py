from bulkhead.gateway.contracts.feature import Feature
from bulkhead.gateway.features.staff import (
    figures,
    handoff,
    openings,
    pages,
    review,
    settings,
    waiting,
)

FEATURE = Feature(
    name="staff",
    tools=handoff.TOOLS,
    commands=(*handoff.COMMANDS, *waiting.COMMANDS, *settings.COMMANDS, *review.COMMANDS),
    tabs=pages.TABS,
    forms=pages.FORMS,
    openings=[openings.STAFF_PLACE],
    compartment_fields=[settings.COMPARTMENT_FIELDS],
    hooks=review.HOOKS,
    figures=figures.FIGURES,
)
