from bulkhead.gateway.contracts.feature import Feature
from bulkhead.gateway.features.tools import (
    connecting,
    openings,
    rights,
    secrets,
    section,
    variables,
)

FEATURE = Feature(
    name="tools",
    commands=(*rights.COMMANDS, *secrets.COMMANDS, *variables.COMMANDS, *connecting.COMMANDS),
    panels=openings.PANELS,
    openings=openings.OPENINGS,
    sections=[section.SECTION],
    compartment_fields=[section.COMPARTMENT_FIELDS],
)
