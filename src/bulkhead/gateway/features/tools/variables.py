"""`var set`, `list` and `remove`, for the variables that the operator has opened to chat."""

from collections.abc import Callable

from bulkhead.adapters.commands import CommandSpec, Option, Reply
from bulkhead.adapters.markdown import code
from bulkhead.gateway.base.quotes import unquoted
from bulkhead.gateway.base.refusal import Refusal
from bulkhead.gateway.contracts.commands import Call, Command, Stores
from bulkhead.gateway.contracts.paging import PAGE, paged
from bulkhead.gateway.contracts.scopes import check_looks_after
from bulkhead.gateway.db.queries.variables import Variables
from bulkhead.gateway.services.resolution.words import compartment_name
from bulkhead.gateway.services.tool_servers.variables import (
    BadVariable,
    clean_variable_name,
    set_variable,
)
from bulkhead.routing.scope import Scope

_MANAGE = "manage variables"


async def set_one(call: Call) -> Reply:
    def change(stored: Variables, name: str, scope: Scope) -> Reply:
        value = unquoted(call.values["value"])
        set_variable(stored, name, value, by=call.author)
        return Reply(f"`{name}` is now {code(value)} for {compartment_name(scope.compartment)}.")

    return await _changing(call, change)


async def remove(call: Call) -> Reply:
    def change(stored: Variables, name: str, scope: Scope) -> Reply:
        if not stored.remove(name):
            raise Refusal("There is no such variable here. `var list` shows them.")
        return Reply(f"Removed `{name}`.")

    return await _changing(call, change)


async def list_all(call: Call) -> Reply:
    def read(stores: Stores, scope: Scope) -> Reply:
        check_looks_after(call, scope, _MANAGE)
        lines = [
            f"- {code(name)}: {code(each.value)}, set by {code(each.set_by)}"
            for name, each in stores.compartment.variables.all().items()
        ]
        if not lines:
            return Reply("There are no variables here. `var set NAME VALUE` adds one.")
        return paged(call, "var list", "**Variables here**", lines)

    return await call.in_scope(read)


async def _changing(call: Call, change: Callable[[Variables, str, Scope], Reply]) -> Reply:
    def work(stores: Stores, scope: Scope) -> Reply:
        check_looks_after(call, scope, _MANAGE)
        name = clean_variable_name(call.values["name"])
        servers = stores.tenant.tool_servers.all().values()
        if not any(name in server.chat_vars for server in servers):
            raise Refusal(
                f"`{name}` cannot be changed in chat. Whoever runs me can use `bulkhead var`, "
                "or list it in its tool server’s `chat_vars`."
            )
        return change(stores.compartment.variables, name, scope)

    try:
        return await call.in_scope(work)
    except BadVariable as problem:
        raise Refusal(str(problem)) from None


_NAME = Option("name", "Its name, such as `ZONE`", required=True)
_VALUE = Option("value", "Its value. Never a credential", required=True, takes_rest=True)

COMMANDS = (
    Command(CommandSpec("var set", "Set a tool’s plain setting", (_NAME, _VALUE)), set_one),
    Command(CommandSpec("var list", "List the variables here", (PAGE,)), list_all),
    Command(CommandSpec("var remove", "Remove a variable", (_NAME,)), remove),
)
