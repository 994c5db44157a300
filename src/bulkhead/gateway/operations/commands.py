"""Every command, in the order of `help`. Both platforms, the shell and the docs read this list."""

from bulkhead.gateway.contracts.commands import Command
from bulkhead.gateway.engine.commands import approving, conversation, inquiry
from bulkhead.gateway.engine.commands.call import Commands, UnscopedCall
from bulkhead.gateway.engine.commands.help import specs_of
from bulkhead.gateway.features.installed import FEATURES
from bulkhead.gateway.operations import console_sign_in as console
from bulkhead.gateway.operations import promoting
from bulkhead.gateway.operations.archives import commands as exporting
from bulkhead.gateway.operations.erasure import commands as erasing
from bulkhead.gateway.operations.erasure import retention_commands as retention
from bulkhead.gateway.operations.lifecycle import compartments, people, spaces, tenants
from bulkhead.gateway.operations.onboarding import onboard, template_commands
from bulkhead.gateway.operations.walls import commands as walls

_OPERATIONS = (
    onboard,
    template_commands,
    promoting,
    exporting,
    walls,
    console,
    erasing,
    retention,
    compartments,
    people,
    spaces,
    tenants,
)
_IN_ORDER: tuple[Command[UnscopedCall], ...] = (
    *inquiry.COMMANDS,
    *conversation.COMMANDS,
    *(command for feature in FEATURES for command in feature.commands),
    *approving.COMMANDS,
    *(command for module in _OPERATIONS for command in module.COMMANDS),
)
COMMANDS: Commands = {command.spec.verb: command for command in _IN_ORDER}
SPECS = specs_of(COMMANDS)
LISTED = tuple(spec for spec in SPECS if spec.listed)
