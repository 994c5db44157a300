"""Applies a tenant file's spending caps."""

from collections.abc import Iterator

from bulkhead.gateway.db.stores import TenantStore
from bulkhead.gateway.operations.tenant_file.model import CapSection, CapsSection
from bulkhead.gateway.services.routes.finding import find_compartment
from bulkhead.gateway.services.spend import queries as spend
from bulkhead.gateway.services.spend.amounts import describe_cap
from bulkhead.gateway.services.spend.queries import Budgets
from bulkhead.routing.roles import parse_account


def apply_caps(store: TenantStore, section: CapsSection) -> list[str]:
    """Returns the plan's lines."""
    plan = []
    for subject, label, written in _subjects(store, section):
        if written and (cap := _cap(written)) != (old := Budgets(store).written(subject)):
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


def _cap(written: CapSection) -> spend.Cap:
    if written.dollars is None:
        return spend.Cap(None, written.tokens)
    return spend.Cap(round(written.dollars * spend.MICROS_IN_A_DOLLAR), written.tokens)
