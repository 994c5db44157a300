"""Every command, declared once. Both platforms, the shell, `help` and the docs read this list."""

from bulkhead.adapters.commands import CommandSpec, Option
from bulkhead.gateway.admin.call import Command
from bulkhead.gateway.admin.commands import (
    accounts,
    approving,
    audit,
    bind,
    block_preview,
    block_sharing,
    blocks,
    compartments,
    connecting,
    console,
    conversation,
    erasing,
    exporting,
    files,
    inquiry,
    people,
    private_doors,
    profile_versions,
    profiles,
    recalling,
    remembering,
    retention,
    reviewing,
    routes,
    schedules,
    secrets,
    spaces,
    tenants,
    tool_rights,
    usage,
    variables,
    walls,
)

_TOPICS = (
    inquiry,
    conversation,
    remembering,
    recalling,
    reviewing,
    files,
    exporting,
    tool_rights,
    approving,
    secrets,
    variables,
    connecting,
    schedules,
    usage,
    accounts,
    private_doors,
    audit,
    bind,
    routes,
    walls,
    console,
    profiles,
    profile_versions,
    blocks,
    block_sharing,
    block_preview,
    erasing,
    retention,
    compartments,
    people,
    spaces,
    tenants,
)
COMMANDS: dict[str, Command] = {
    command.spec.verb: command for topic in _TOPICS for command in topic.COMMANDS
}

HELP = CommandSpec(
    "help",
    "List the commands, or explain one",
    (Option("command", "The command to explain", completes=True, takes_rest=True),),
)
"""It has no handler among the others, since it needs no tenant."""

SPECS = (*(command.spec for command in COMMANDS.values()), HELP)
LISTED = tuple(spec for spec in SPECS if spec.listed)
