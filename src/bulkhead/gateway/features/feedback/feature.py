from bulkhead.gateway.contracts.feature import Feature
from bulkhead.gateway.features.feedback import figures, pages, questions, rating, trying

FEATURE = Feature(
    name="feedback",
    commands=(*rating.COMMANDS, *questions.COMMANDS, *trying.COMMANDS),
    pages=pages.PAGES,
    tabs=pages.TABS,
    panels=pages.PANELS,
    forms=pages.FORMS,
    figures=figures.FIGURES,
)
