from bulkhead.gateway.contracts.feature import Feature
from bulkhead.gateway.features.files import commands

FEATURE = Feature(
    name="files",
    commands=commands.COMMANDS,
)
