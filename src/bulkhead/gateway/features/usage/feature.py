from bulkhead.gateway.contracts.feature import Feature
from bulkhead.gateway.features.usage import commands, pages, section

FEATURE = Feature(
    name="usage",
    commands=commands.COMMANDS,
    pages=pages.PAGES,
    panels=pages.PANELS,
    sections=[section.SECTION],
)
