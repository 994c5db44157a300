from bulkhead.gateway.contracts.feature import Feature
from bulkhead.gateway.contracts.hooks import TurnHooks
from bulkhead.gateway.features.blocks import (
    checks,
    commands,
    context,
    openings,
    pages,
    preview,
    section,
    sharing_commands,
)
from bulkhead.gateway.features.blocks.leaving import LEAVING
from bulkhead.gateway.features.blocks.reminders import REMINDERS
from bulkhead.gateway.features.blocks.stages import stage_output
from bulkhead.gateway.features.blocks.template import TEMPLATE_FIELDS
from bulkhead.gateway.features.blocks.tools import TOOLS

FEATURE = Feature(
    name="blocks",
    tools=TOOLS,
    leaving=LEAVING,
    context=(context.SOURCE,),
    jobs=(REMINDERS,),
    hooks=TurnHooks(stage_output=stage_output),
    commands=(*commands.COMMANDS, *sharing_commands.COMMANDS, *preview.COMMANDS),
    pages=pages.PAGES,
    tabs=pages.TABS,
    forms=pages.FORMS,
    openings=[openings.BLOCKS],
    checks=[checks.check_blocks],
    sections=[section.SECTION],
    template_fields=[TEMPLATE_FIELDS],
)
