from bulkhead.gateway.contracts.feature import Feature
from bulkhead.gateway.features.schedules import commands, pages
from bulkhead.gateway.features.schedules.leaving import LEAVING
from bulkhead.gateway.features.schedules.scheduler import SCHEDULER
from bulkhead.gateway.features.schedules.template import TEMPLATE_FIELDS
from bulkhead.gateway.features.schedules.tools import TOOLS

FEATURE = Feature(
    name="schedules",
    tools=TOOLS,
    leaving=LEAVING,
    jobs=(SCHEDULER,),
    commands=commands.COMMANDS,
    tabs=pages.TABS,
    template_fields=[TEMPLATE_FIELDS],
)
