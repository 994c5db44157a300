from bulkhead.gateway.contracts.feature import Feature
from bulkhead.gateway.features.schedules import commands, pages
from bulkhead.gateway.features.schedules.tools import TOOLS

FEATURE = Feature(
    name="schedules",
    tools=TOOLS,
    commands=commands.COMMANDS,
    tabs=pages.TABS,
)
