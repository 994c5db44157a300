"""The tenant file's spending caps."""

from collections.abc import Iterator

from pydantic import Field

from bulkhead.gateway.contracts.file_values import (
    Name,
    WrittenAccount,
)
from bulkhead.gateway.contracts.sections import (
    Applying,
    Dumping,
    FileModel,
    Leavers,
    Mentions,
    Section,
    without,
)
from bulkhead.gateway.db.stores import TenantStore
from bulkhead.gateway.services.routes.finding import find_compartment
from bulkhead.gateway.services.spend import queries as spend
from bulkhead.gateway.services.spend.amounts import describe_cap
from bulkhead.gateway.services.spend.queries import Budgets
from bulkhead.routing.ids import CompartmentId, PersonId
from bulkhead.routing.roles import parse_account

_EVERY = {
    spend.TENANT: "tenant",
    spend.COMPARTMENT: "each_compartment",
    spend.PERSON: "each_person",
}


class CapSection(FileModel):
    dollars: float | None = Field(
        default=None,
        ge=0,
        le=1e9,
        strict=True,
        description="The most that may be spent in a month.",
    )
    tokens: int | None = Field(
        default=None,
        ge=0,
        le=10**15,
        description="The most tokens in a month, input and output together.",
    )


class CapsSection(FileModel):
    tenant: CapSection | None = Field(default=None, description="For the whole tenant.")
    each_compartment: CapSection | None = Field(
        default=None, description="For each compartment that has none of its own."
    )
    each_person: CapSection | None = Field(
        default=None, description="For each person who has none of their own."
    )
    compartments: dict[Name, CapSection] = Field(default={}, description="By compartment.")
    people: dict[WrittenAccount, CapSection] = Field(default={}, description="By SPACE/USER_ID.")


class Caps(FileModel):
    caps: CapsSection = Field(default=CapsSection(), description="Monthly spending caps.")


def _apply(applying: Applying, file: Caps) -> None:
    with applying.faults.blaming("caps"):
        applying.check_accounts(*file.caps.people)
        applying.plan.extend(_set_caps(applying.store, file.caps))


def _set_caps(store: TenantStore, section: CapsSection) -> list[str]:
    """Returns the plan's lines."""
    plan = []
    for subject, label, written in _subjects(store, section):
        if written and (cap := cap_of(written)) != (old := Budgets(store).written(subject)):
            Budgets(store).set_cap(subject, cap)
            plan.append(f"{'~' if old else '+'} monthly cap for {label}: {describe_cap(cap)}")
    return plan


def _subjects(
    store: TenantStore, section: CapsSection
) -> Iterator[tuple[str, str, CapSection | None]]:
    yield spend.TENANT, "the tenant", section.tenant
    yield spend.COMPARTMENT, "each compartment", section.each_compartment
    yield spend.PERSON, "each person", section.each_person
    for name, cap in section.compartments.items():
        yield spend.subject(spend.COMPARTMENT, find_compartment(store, name).id), name, cap
    for account, cap in section.people.items():
        person = store.people.find_or_create(*parse_account(account))
        yield spend.subject(spend.PERSON, person), account, cap


def cap_of(written: CapSection) -> spend.Cap:
    if written.dollars is None:
        return spend.Cap(None, written.tokens)
    return spend.Cap(round(written.dollars * spend.MICROS_IN_A_DOLLAR), written.tokens)


def _dump(dumping: Dumping) -> None:
    for subject, cap in Budgets(dumping.store).all_written().items():
        kind, _, owner = subject.partition(":")
        if not owner:
            path = [_EVERY[kind]]
        elif owner in dumping.teams:
            path = ["compartments", dumping.name(CompartmentId(owner))]
        elif kind == spend.PERSON and (account := dumping.store.links.account(PersonId(owner))):
            path = ["people", str(account)]
        else:
            continue
        dollars = None if cap.micros is None else cap.micros / spend.MICROS_IN_A_DOLLAR
        dumping.file.section("caps", *path, fields={"dollars": dollars, "tokens": cap.tokens})


def _without_leavers(_store: TenantStore, file: Caps, leavers: Leavers) -> Caps:
    kept = {
        "compartments": without(file.caps.compartments, leavers.compartments),
        "people": without(file.caps.people, leavers.people),
    }
    return file.model_copy(update={"caps": file.caps.model_copy(update=kept)})


SECTION = Section(
    model=Caps,
    apply=_apply,
    after=["compartments"],
    dump=_dump,
    mentions=lambda file: Mentions(compartments=file.caps.compartments, people=file.caps.people),
    without_leavers=_without_leavers,
)
