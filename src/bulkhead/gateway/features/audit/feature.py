from bulkhead.gateway.contracts.feature import Feature
from bulkhead.gateway.features.audit import commands, pages

FEATURE = Feature(
    name="audit",
    commands=commands.COMMANDS,
    pages=pages.PAGES,
)
