from bulkhead.gateway.contracts.feature import Feature
from bulkhead.gateway.features.blocks import commands, pages, preview, sharing_commands

FEATURE = Feature(
    name="blocks",
    commands=(*commands.COMMANDS, *sharing_commands.COMMANDS, *preview.COMMANDS),
    pages=pages.PAGES,
)
