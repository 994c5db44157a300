"""`tenant show`, `create`, `rename`, `suspend`, `resume` and `offboard`."""

from dataclasses import replace

from bulkhead.adapters.commands import Option, Reply
from bulkhead.gateway.base.refusal import Refusal
from bulkhead.gateway.contracts.confirming import yes_button
from bulkhead.gateway.db.queries.audit import AuditKind
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.engine.commands.call import UnscopedCall, editing, reading
from bulkhead.gateway.operations.lifecycle.offboarding import CONFIRMS
from bulkhead.gateway.operations.lifecycle.parties import Party, describe_state, of_tenant
from bulkhead.gateway.operations.lifecycle.targets import find_tenant
from bulkhead.gateway.operations.lifecycle.verbs import TO, declare, service_verbs
from bulkhead.gateway.operations.tenant_file.enrolment import DEMO_TENANT
from bulkhead.gateway.services.resolution.names import clean_name
from bulkhead.routing.roles import Role
from bulkhead.routing.suspensions import Unit

_COUNTED = {Unit.SPACE: "spaces", Unit.COMPARTMENT: "compartments", Unit.ACCOUNT: "accounts"}


def show(tx: Transaction, call: UnscopedCall) -> Reply:
    party, suspensions = _find(tx, call), tx.tenant(call.tenant.id).suspensions
    lines = [
        f"{party.title} is {describe_state(suspensions.of(*party.subjects))}.\n",
        f"- Spaces: {', '.join(f'`{each}`' for each in tx.tenants.spaces(call.tenant.id))}",
        f"- Run by the admins of: `{call.tenant.admin_space}`",
    ]
    for unit, plural in _COUNTED.items():
        if held := {each.subject for each in suspensions.all(unit)}:
            lines.append(f"- Suspended {plural}: {len(held):,}")
    return Reply("\n".join(lines))


async def create(call: UnscopedCall) -> Reply:
    raise Refusal(
        "Only whoever runs me can make a tenant: "
        "`bulkhead tenant create NAME --space SPACE`, in the shell."
    )


def rename(tx: Transaction, call: UnscopedCall) -> Reply:
    old, name = find_tenant(call, call.values["name"]).name, clean_name(call.values["to"])
    tenant = tx.tenants.named(old)  # As it is now that other edits are held off.
    if DEMO_TENANT in (old, name):
        raise Refusal(f"The name `{DEMO_TENANT}` is the demo's, and the demo has no other.")
    if tenant is None or tx.tenants.named(name):
        raise Refusal(f"The name `{name}` is not free.")
    tx.tenants.save(replace(tenant, name=name))
    tx.tenant(tenant.id).audit.record(AuditKind.ADMIN, "tenant.rename")
    return Reply(f"Renamed tenant `{old}` to `{name}`. Change `tenant` in its tenant file too.")


def _find(tx: Transaction, call: UnscopedCall) -> Party:
    return of_tenant(find_tenant(call, call.values.get("name")))


_ADMIN = Role.TENANT_ADMIN
_WHICH = Option("name", "The tenant's name")
_NAMED = replace(_WHICH, required=True)
_CREATE = declare(
    "tenant create", "Make a tenant. Only the operator can", create, Role.SPACE_ADMIN, _WHICH
)

COMMANDS = (
    declare(
        "tenant show",
        "Show the tenant's state, and what is suspended",
        reading(show),
        _ADMIN,
        _WHICH,
    ),
    replace(_CREATE, chat_only=True),
    declare("tenant rename", "Rename the tenant", editing(rename), _ADMIN, _NAMED, TO),
    *service_verbs("tenant", _find, _ADMIN, _WHICH),
    yes_button(CONFIRMS, _ADMIN, while_suspended=True),
)
