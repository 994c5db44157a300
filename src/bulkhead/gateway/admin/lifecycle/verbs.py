"""Declares what the four groups of commands have in common."""

from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial

from bulkhead.adapters.commands import CommandSpec, Option, Reply
from bulkhead.gateway.admin.call import Call, Command
from bulkhead.gateway.admin.confirming import Handler, confirming
from bulkhead.gateway.admin.lifecycle import offboarding, suspending
from bulkhead.gateway.admin.lifecycle.parties import Finder
from bulkhead.gateway.store.transaction import Transaction
from bulkhead.routing.roles import Role

TO = Option("to", "Its new name", required=True)


def declare(verb: str, help: str, run: Handler, role: Role, *options: Option) -> Command:
    """They all work in a suspended tenant or space, whose admins must be able to put it right."""
    return Command(CommandSpec(verb, help, options, apart=True), run, role, while_suspended=True)


def service_verbs(noun: str, find: Finder, role: Role, target: Option) -> tuple[Command, ...]:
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


def editing(edit: Callable[[Transaction, Call], str]) -> Callable[[Call], Awaitable[Reply]]:
    """Runs it in one transaction, which holds off the tenant's other edits."""

    async def run(call: Call) -> Reply:
        def change(tx: Transaction) -> Reply:
            tx.tenants.begin_edit(call.tenant.id)
            return Reply(edit(tx, call))

        return await call.db.write(change)

    return run
