from bulkhead.gateway.contracts.feature import Feature
from bulkhead.gateway.features.schedules import commands

FEATURE = Feature(
    name="schedules",
    commands=commands.COMMANDS,
)
