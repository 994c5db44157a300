"""What `apply` says of suspensions, which no tenant file lifts."""

from bulkhead.gateway.admin.lifecycle.parties import (
    by_subject,
    describe_state,
    of_compartment,
    of_space,
    of_tenant,
)
from bulkhead.gateway.admin.tenant_file import TenantFile
from bulkhead.gateway.resolution.names import fold_name
from bulkhead.gateway.store.transaction import TenantStore
from bulkhead.routing.roles import Tenant
from bulkhead.routing.suspensions import Unit


def still_suspended(store: TenantStore, tenant: Tenant, file: TenantFile) -> list[str]:
    """A line for each thing that the file names, and that will not be served."""
    named = {fold_name(binding.compartment or "") for binding in file.bindings}
    teams = [team for team in store.compartments.teams() if team.name in named]
    held = by_subject(each for unit in Unit for each in store.suspensions.all(unit))
    return [
        f"! {party} stays {describe_state(held[subject.id])}"
        for party in (of_tenant(tenant), *map(of_space, file.spaces), *map(of_compartment, teams))
        for subject in party.subjects
        if subject.id in held
    ]
