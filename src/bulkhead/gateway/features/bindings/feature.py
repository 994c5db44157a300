from bulkhead.gateway.contracts.feature import Feature
from bulkhead.gateway.features.bindings import bind, commands, forms, pages, refusals_page, section

FEATURE = Feature(
    name="bindings",
    commands=(*bind.COMMANDS, *commands.COMMANDS),
    pages=(*pages.PAGES, *refusals_page.PAGES),
    forms=forms.FORMS,
    sections=[section.SECTION],
)
