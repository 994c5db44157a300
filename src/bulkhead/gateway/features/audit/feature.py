from bulkhead.gateway.contracts.feature import Feature
from bulkhead.gateway.features.audit import commands, pages, runs_page

FEATURE = Feature(
    name="audit",
    commands=commands.COMMANDS,
    pages=(*runs_page.PAGES, *pages.PAGES),
)
