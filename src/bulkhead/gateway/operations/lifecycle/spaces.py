"""`space list`, `show`, `create`, `rename`, `suspend`, `resume` and `offboard`."""

from dataclasses import replace

from bulkhead.adapters.commands import Option, Reply
from bulkhead.adapters.wording import counted
from bulkhead.gateway.base.refusal import Refusal
from bulkhead.gateway.contracts.paging import PAGE, paged
from bulkhead.gateway.db.queries.audit import OPERATOR, AuditKind
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.engine.commands.call import UnscopedCall, editing, reading
from bulkhead.gateway.operations.lifecycle.parties import (
    Party,
    by_subject,
    describe_state,
    of_space,
)
from bulkhead.gateway.operations.lifecycle.targets import find_space, visible_spaces
from bulkhead.gateway.operations.lifecycle.verbs import TO, declare, service_verbs
from bulkhead.gateway.operations.tenant_file.enrolment import is_new_space
from bulkhead.gateway.services.resolution.names import clean_name
from bulkhead.gateway.services.routes.written_places import read_space
from bulkhead.routing.edits import is_live
from bulkhead.routing.places import Space
from bulkhead.routing.roles import Role
from bulkhead.routing.suspensions import Unit


async def list_all(call: UnscopedCall) -> Reply:
    def read(tx: Transaction) -> list[str]:
        store = tx.tenant(call.tenant.id)
        held, names = by_subject(store.suspensions.all(Unit.SPACE)), store.names.of_spaces()
        lines = []
        for space in visible_spaces(tx, call):
            state = describe_state(held.get(str(space), ()), call.confined_to)
            lines.append(f"- {_label(space, names)}: {state}")
        return lines

    return paged(call, "space list", "Workspaces and servers:", await call.db.read(read))


def show(tx: Transaction, call: UnscopedCall) -> Reply:
    store, space = tx.tenant(call.tenant.id), find_space(tx, call, call.values.get("space"))
    held = store.suspensions.over(space)
    own = describe_state([h for h in held if h.subject.unit is Unit.SPACE], call.confined_to)
    bindings = counted(sum(map(is_live, store.bindings.set_up(space))), "open binding")
    text = f"Space {_label(space, store.names.of_spaces())} is {own}. It has {bindings}."
    if space == call.tenant.admin_space:
        text += " Its admins run the tenant."
    if above := [each for each in held if each.subject.unit is Unit.TENANT]:
        text += f" The whole tenant is {describe_state(above, call.confined_to)}."
    return Reply(text)


def create(tx: Transaction, call: UnscopedCall) -> Reply:
    if call.author != OPERATOR:
        raise Refusal(
            "Only whoever runs me can enrol a workspace or server: "
            f"`bulkhead space create SPACE --tenant {call.tenant.name}`, in the shell."
        )
    space = read_space(call.values["space"])
    if not is_new_space(tx, call.tenant, space):
        raise Refusal(f"`{space}` is already in tenant `{call.tenant.name}`.")
    tx.tenants.enrol(call.tenant.id, space)
    if "name" in call.values:
        _name(tx, call, space, call.values["name"])
    return Reply(
        f"Enrolled `{space}` in tenant `{call.tenant.name}`. Nothing is served until it is bound."
    )


def rename(tx: Transaction, call: UnscopedCall) -> Reply:
    space = find_space(tx, call, call.values["space"])
    name = _name(tx, call, space, call.values["to"])
    tx.tenant(call.tenant.id).audit.record(AuditKind.ADMIN, "space.rename", space=space)
    return Reply(
        f"Admins can now call `{space}` `{name}`. Its name on the platform stays as it is."
    )


def _name(tx: Transaction, call: UnscopedCall, space: Space, typed: str) -> str:
    names, name = tx.tenant(call.tenant.id).names, clean_name(typed)
    if any(n == name and other != space for other, n in names.of_spaces().items()):
        raise Refusal(f"Another space is called `{name}`.")
    names.name_space(space, name)
    return name


def _label(space: Space, names: dict[Space, str]) -> str:
    return f"`{space}` (`{names[space]}`)" if space in names else f"`{space}`"


def _find(tx: Transaction, call: UnscopedCall) -> Party:
    return of_space(find_space(tx, call, call.values.get("space")))


_ADMIN = Role.SPACE_ADMIN
_WHICH = Option("space", "Its id, such as `slack:T0001`, or its name")

COMMANDS = (
    declare("space list", "List workspaces and servers, with their state", list_all, _ADMIN, PAGE),
    declare(
        "space show", "Show whether a space is suspended, and why", reading(show), _ADMIN, _WHICH
    ),
    declare(
        "space create",
        "Enrol a workspace or server. Only the operator can",
        editing(create),
        _ADMIN,
        Option("space", "Its id, such as `slack:T0001`", required=True),
        Option("name", "What admins call it"),
    ),
    declare(
        "space rename",
        "Set what admins call a space",
        editing(rename),
        Role.TENANT_ADMIN,
        replace(_WHICH, required=True),
        TO,
    ),
    *service_verbs("space", _find, _ADMIN, _WHICH),
)
