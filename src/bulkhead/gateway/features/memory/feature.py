from bulkhead.gateway.contracts.feature import Feature
from bulkhead.gateway.features.memory import pages, recalling, remembering, reviewing

FEATURE = Feature(
    name="memory",
    commands=(*remembering.COMMANDS, *recalling.COMMANDS, *reviewing.COMMANDS),
    pages=pages.PAGES,
)
