from bulkhead.gateway.contracts.feature import Feature
from bulkhead.gateway.features.profiles import (
    agent_openings,
    commands,
    openings,
    pages,
    section,
    versions,
)

FEATURE = Feature(
    name="profiles",
    commands=(*commands.COMMANDS, *versions.COMMANDS),
    pages=pages.PAGES,
    forms=pages.FORMS,
    openings=[openings.CONSULTS, agent_openings.AGENTS],
    sections=[section.SECTION],
)
