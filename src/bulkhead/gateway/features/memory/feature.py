from bulkhead.gateway.contracts.feature import Feature
from bulkhead.gateway.features.memory import (
    context,
    pages,
    recalling,
    remembering,
    reviewing,
    section,
)
from bulkhead.gateway.features.memory.consolidation import CONSOLIDATION
from bulkhead.gateway.features.memory.hooks import HOOKS
from bulkhead.gateway.features.memory.tools import TOOLS

FEATURE = Feature(
    name="memory",
    tools=TOOLS,
    context=(context.SOURCE,),
    hooks=HOOKS,
    search=(context.SEARCH_SOURCE,),
    jobs=(CONSOLIDATION,),
    commands=(*remembering.COMMANDS, *recalling.COMMANDS, *reviewing.COMMANDS),
    pages=pages.PAGES,
    tabs=pages.TABS,
    panels=pages.PANELS,
    forms=pages.FORMS,
    sections=[section.SECTION],
    compartment_fields=[section.COMPARTMENT_FIELDS],
)
