"""Declares what the four groups of commands have in common."""

from dataclasses import replace
from functools import partial

from bulkhead.adapters.commands import CommandSpec, Option
from bulkhead.gateway.contracts.commands import Command, Handler
from bulkhead.gateway.contracts.confirming import confirming
from bulkhead.gateway.engine.commands.call import UnscopedCall
from bulkhead.gateway.operations.lifecycle import offboarding, suspending
from bulkhead.gateway.operations.lifecycle.parties import Finder
from bulkhead.routing.roles import Role

TO = Option("to", "Its new name", required=True)


def declare(
    verb: str, help: str, run: Handler[UnscopedCall], role: Role, *options: Option
) -> Command[UnscopedCall]:
    """They all work in a suspended tenant or space, whose admins must be able to put it right."""
    return Command(CommandSpec(verb, help, options), run, role, while_suspended=True)


def service_verbs(
    noun: str, find: Finder, role: Role, target: Option
) -> tuple[Command[UnscopedCall], ...]:
    """`suspend` and `resume`, and `offboard`, which is a tenant admin's and names its target."""
    return (
        declare(
            f"{noun} suspend",
            f"Stop serving a {noun}, and delete nothing",
            partial(suspending.suspend, find),
            role,
            target,
        ),
        declare(
            f"{noun} resume",
            f"Serve a suspended {noun} again",
            partial(suspending.resume, find),
            role,
            target,
        ),
        declare(
            f"{noun} offboard",
            f"Wind a {noun} down, and keep, export or erase the data",
            confirming(partial(offboarding.offboard, find), offboarding.CONFIRMS),
            Role.TENANT_ADMIN,
            replace(target, required=True),
            *offboarding.OPTIONS,
        ),
    )
