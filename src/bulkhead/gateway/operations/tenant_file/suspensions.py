"""The tenant file's suspensions. No file lifts one."""

from pydantic import Field

from bulkhead.gateway.contracts.file_values import Name, WrittenAccount, WrittenSpace, listed
from bulkhead.gateway.contracts.sections import (
    Applying,
    Dumping,
    FileModel,
    Leavers,
    Mentions,
    Section,
)
from bulkhead.gateway.db.queries.audit import OPERATOR
from bulkhead.gateway.db.stores import TenantStore
from bulkhead.gateway.operations.lifecycle.parties import (
    by_subject,
    describe_state,
    of_compartment,
    of_space,
    of_tenant,
)
from bulkhead.gateway.services.routes.finding import find_compartment
from bulkhead.routing.places import Space
from bulkhead.routing.roles import Tenant
from bulkhead.routing.suspensions import ADMIN_CAUSES, Cause, Subject, Unit


class SuspendedSection(FileModel):
    tenant: bool = Field(default=False, description="Whether to suspend the whole tenant.")
    spaces: list[WrittenSpace] = Field(default=[], description="Spaces to suspend.")
    people: list[WrittenAccount] = Field(
        default=[], description="Accounts to suspend, each as SPACE/USER_ID."
    )
    compartments: list[Name] = Field(default=[], description="Team compartments to suspend.")


class Suspended(FileModel):
    suspended: SuspendedSection = Field(
        default=SuspendedSection(),
        description="What to take out of service. Only `resume` brings it back.",
    )


def _apply(applying: Applying, file: Suspended) -> None:
    with applying.faults.blaming("suspended"):
        applying.check_enrolled(*file.suspended.spaces)
        applying.check_accounts(*file.suspended.people)
        applying.plan.extend(_suspend(applying.store, applying.tenant, file.suspended))


def _suspend(store: TenantStore, tenant: Tenant, section: SuspendedSection) -> list[str]:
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


def still_suspended(
    store: TenantStore, tenant: Tenant, spaces: list[Space], mentions: Mentions
) -> list[str]:
    """A line for each thing that the file names, and that will not be served."""
    named = {name for name, _ in mentions.bound}
    teams = [team for team in store.compartments.teams() if team.name in named]
    held = by_subject(each for unit in Unit for each in store.suspensions.all(unit))
    return [
        f"! {party} stays {describe_state(held[subject.id])}"
        for party in (of_tenant(tenant), *map(of_space, spaces), *map(of_compartment, teams))
        for subject in party.subjects
        if subject.id in held
    ]


def _dump(dumping: Dumping) -> None:
    """Those that a platform caused are the platform's to report again."""
    held = {
        unit: {s.subject.id for s in dumping.store.suspensions.all(unit) if s.cause in ADMIN_CAUSES}
        for unit in Unit
    }
    teams = [team for team in dumping.teams if team in held[Unit.COMPARTMENT]]
    fields = {
        "tenant": bool(held[Unit.TENANT]) or None,
        "spaces": listed(held[Unit.SPACE]),
        "people": listed(held[Unit.ACCOUNT]),
        "compartments": listed(map(dumping.name, teams)),
    }
    if any(fields.values()):
        dumping.file.section("suspended", fields=fields)


def _without_leavers(_store: TenantStore, file: Suspended, leavers: Leavers) -> Suspended:
    kept = [name for name in file.suspended.compartments if name not in leavers.erased]
    section = file.suspended.model_copy(update={"compartments": kept})
    return file.model_copy(update={"suspended": section})


SECTION = Section(
    model=Suspended,
    apply=_apply,
    after=["compartments", "caps"],
    dump=_dump,
    without_leavers=_without_leavers,
)
