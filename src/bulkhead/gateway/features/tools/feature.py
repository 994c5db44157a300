from bulkhead.gateway.contracts.feature import Feature
from bulkhead.gateway.features.tools import (
    connecting,
    missing,
    openings,
    rights,
    secrets,
    section,
    variables,
)

FEATURE = Feature(
    name="tools",
    commands=(
        *rights.COMMANDS,
        *secrets.COMMANDS,
        *variables.COMMANDS,
        *connecting.COMMANDS,
        *missing.COMMANDS,
    ),
    panels=(*openings.PANELS, missing.PANEL),
    forms=missing.FORMS,
    openings=openings.OPENINGS,
    sections=[section.SECTION],
    compartment_fields=[section.COMPARTMENT_FIELDS],
)
