from bulkhead.gateway.contracts.feature import Feature
from bulkhead.gateway.features.accounts import commands, private_doors

FEATURE = Feature(
    name="accounts",
    commands=(*commands.COMMANDS, *private_doors.COMMANDS),
)
