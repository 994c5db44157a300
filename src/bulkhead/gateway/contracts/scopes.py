"""Who is an admin of the compartment that a command runs in."""

from bulkhead.gateway.base.refusal import Refusal
from bulkhead.gateway.contracts.commands import Call
from bulkhead.routing.bindings import Compartment
from bulkhead.routing.places import Space
from bulkhead.routing.roles import Role
from bulkhead.routing.scope import Scope


def looks_after(call: Call, scope: Scope) -> bool:
    return is_admin_of(scope.compartment, call.role, call.here.space)


def is_admin_of(compartment: Compartment, role: Role, space: Space) -> bool:
    """For somebody whom it serves in `space`. A personal one serves its owner alone."""
    if compartment.owner or role is Role.TENANT_ADMIN:
        return True
    return role is Role.SPACE_ADMIN and compartment.made_in == space


def check_looks_after(call: Call, scope: Scope, what: str) -> None:
    if not looks_after(call, scope):
        raise Refusal(
            f"Only an admin of this compartment can {what} here. For your own, do it in your DM."
        )


def is_team_admin(call: Call, team: Compartment) -> bool:
    """Wherever the caller is. No admin may name a personal compartment."""
    is_admin = call.role >= Role.SPACE_ADMIN and call.confined_to in (None, team.made_in)
    return is_admin and team.owner is None
