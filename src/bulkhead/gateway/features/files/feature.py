from bulkhead.gateway.contracts.feature import Feature
from bulkhead.gateway.features.files import commands, context, pages
from bulkhead.gateway.features.files.attachments import FILE_STORE
from bulkhead.gateway.features.files.tools import TOOLS

FEATURE = Feature(
    name="files",
    tools=TOOLS,
    file_store=FILE_STORE,
    context=(context.SOURCE,),
    commands=commands.COMMANDS,
    tabs=pages.TABS,
)
