from bulkhead.gateway.contracts.feature import Feature
from bulkhead.gateway.features.files import commands, context, pages
from bulkhead.gateway.features.files.tools import TOOLS

FEATURE = Feature(
    name="files",
    tools=TOOLS,
    context=(context.SOURCE,),
    commands=commands.COMMANDS,
    tabs=pages.TABS,
)
