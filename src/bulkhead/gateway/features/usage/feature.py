from bulkhead.gateway.contracts.feature import Feature
from bulkhead.gateway.features.usage import commands, figures, pages, section
from bulkhead.gateway.features.usage.template import TEMPLATE_FIELDS

FEATURE = Feature(
    name="usage",
    commands=commands.COMMANDS,
    pages=pages.PAGES,
    panels=pages.PANELS,
    sections=[section.SECTION],
    template_fields=[TEMPLATE_FIELDS],
    figures=figures.FIGURES,
)
