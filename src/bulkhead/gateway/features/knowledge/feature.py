from bulkhead.gateway.contracts.feature import Feature
from bulkhead.gateway.features.knowledge import (
    commands,
    context,
    figures,
    jobs,
    openings,
    pages,
    section,
)
from bulkhead.gateway.features.knowledge.checks import check_collections
from bulkhead.gateway.features.knowledge.template import TEMPLATE_FIELDS
from bulkhead.gateway.features.knowledge.tools import TOOLS

FEATURE = Feature(
    name="knowledge",
    tools=TOOLS,
    jobs=(jobs.SYNC,),
    commands=commands.COMMANDS,
    tabs=(pages.TAB,),
    forms=pages.FORMS,
    figures=figures.FIGURES,
    openings=(openings.COLLECTIONS,),
    checks=(check_collections,),
    sections=(section.SECTION,),
    profile_fields=(section.PROFILE_FIELDS,),
    template_fields=(TEMPLATE_FIELDS,),
    context=(context.SOURCE,),
)
