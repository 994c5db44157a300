"""Applies a tenant file's suspensions. No file lifts one."""

from bulkhead.gateway.db.queries.audit import OPERATOR
from bulkhead.gateway.db.stores import TenantStore
from bulkhead.gateway.operations.lifecycle.parties import (
    by_subject,
    describe_state,
    of_compartment,
    of_space,
    of_tenant,
)
from bulkhead.gateway.operations.tenant_file.model import SuspendedSection, TenantFile
from bulkhead.gateway.services.resolution.names import fold_name
from bulkhead.gateway.services.routes.finding import find_compartment
from bulkhead.routing.roles import Tenant
from bulkhead.routing.suspensions import ADMIN_CAUSES, Cause, Subject, Unit


def apply_suspensions(store: TenantStore, tenant: Tenant, section: SuspendedSection) -> list[str]:
    """Returns the plan's lines."""
    wanted: list[tuple[Unit, str, str]] = []
    if section.tenant:
        wanted.append((Unit.TENANT, tenant.id, tenant.name))
    wanted += [(Unit.SPACE, str(space), str(space)) for space in section.spaces]
    wanted += [(Unit.ACCOUNT, account, account) for account in section.people]
    for name in section.compartments:
        wanted.append((Unit.COMPARTMENT, find_compartment(store, name).id, name))
    plan = []
    for unit, key, name in wanted:
        subject = Subject(unit, key)
        causes = {each.cause for each in store.suspensions.of(subject)}
        if not causes & ADMIN_CAUSES:
            store.suspensions.begin(subject, Cause.ADMIN, OPERATOR)
            plan.append(f"~ {unit} {name}: suspended")
    return plan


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
