from bulkhead.gateway.contracts.feature import Feature
from bulkhead.gateway.features.audit import commands, figures, pages

FEATURE = Feature(
    name="audit",
    commands=commands.COMMANDS,
    pages=pages.PAGES,
    figures=figures.FIGURES,
)
