"""Warns that what a file makes may be what was removed, where no place can tell."""

from dataclasses import dataclass
from datetime import datetime

from bulkhead.gateway.store.audit import OPERATOR, AuditFilter, AuditKind, Reader
from bulkhead.gateway.store.transaction import TenantStore

_ERASURES_READ = 100


@dataclass(frozen=True, slots=True)
class Doubt:
    """Something was removed since the operator last made one, and nothing says what it was."""

    noun: str
    removed_at: datetime
    names_before: set[str]


def doubts_before(store: TenantStore) -> list[Doubt]:
    doubts = []
    for noun, making, kind, removal in (
        ("compartment", "compartment.create", AuditKind.ERASURE, "compartment.erase"),
        ("block", "block.save", AuditKind.ADMIN, "block.delete"),
    ):
        removals = store.audit.latest(
            Reader(), AuditFilter(kind=kind, action=removal), _ERASURES_READ
        )
        if last := next((entry for entry in removals if not entry.personal), None):
            since = AuditFilter(kind=AuditKind.ADMIN, action=making, actor=OPERATOR)
            if not store.audit.earliest(Reader(), since, 1, after=last.id):
                doubts.append(Doubt(noun, last.at, _names(store, noun)))
    return doubts


def warnings_after(store: TenantStore, doubts: list[Doubt]) -> list[str]:
    return [
        f"! a {doubt.noun} was removed for good on {doubt.removed_at:%Y-%m-%d}, and its name is "
        f"not kept. Check that this file does not make it again: {', '.join(sorted(made))}."
        for doubt in doubts
        if (made := _names(store, doubt.noun) - doubt.names_before)
    ]


def _names(store: TenantStore, noun: str) -> set[str]:
    if noun == "block":
        return {block.label for block in store.blocks.all()}
    return {team.name for team in store.compartments.teams()}
