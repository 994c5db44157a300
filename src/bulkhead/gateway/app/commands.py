"""Every command, declared once. Both platforms, the shell, `help` and the docs read this list."""

from bulkhead.adapters.commands import CommandSpec, Option
from bulkhead.gateway.contracts.commands import Command
from bulkhead.gateway.engine.commands import approving, conversation, inquiry
from bulkhead.gateway.features.installed import FEATURES
from bulkhead.gateway.operations import console_sign_in as console
from bulkhead.gateway.operations.archives import commands as exporting
from bulkhead.gateway.operations.erasure import commands as erasing
from bulkhead.gateway.operations.erasure import retention_commands as retention
from bulkhead.gateway.operations.lifecycle import compartments, people, spaces, tenants
from bulkhead.gateway.operations.walls import commands as walls

_OF_THE_ENGINE = (inquiry, conversation, approving)
_OPERATIONS = (exporting, walls, console, erasing, retention, compartments, people, spaces, tenants)
COMMANDS: dict[str, Command] = {
    command.spec.verb: command
    for declared in (
        *(module.COMMANDS for module in _OF_THE_ENGINE),
        *(feature.commands for feature in FEATURES),
        *(module.COMMANDS for module in _OPERATIONS),
    )
    for command in declared
}

HELP = CommandSpec(
    "help",
    "List the commands, or explain one",
    (Option("command", "The command to explain", completes=True, takes_rest=True),),
)
"""It has no handler among the others, since it needs no tenant."""

SPECS = (*(command.spec for command in COMMANDS.values()), HELP)
LISTED = tuple(spec for spec in SPECS if spec.listed)
