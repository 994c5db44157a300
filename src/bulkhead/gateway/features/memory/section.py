"""Applies a tenant file's suggestions."""

from bulkhead.adapters.wording import counted
from bulkhead.gateway.base import limits
from bulkhead.gateway.db.handle import CompartmentKey
from bulkhead.gateway.db.stores import TenantStore
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.features.memory.queries import Confidence, Memories, Origin, Subject
from bulkhead.gateway.features.memory.suggestion_queries import Suggestion, Suggestions, gist
from bulkhead.gateway.operations.tenant_file.model import (
    SuggestionsSection,
)
from bulkhead.gateway.services.resolution.names import personal_name
from bulkhead.gateway.services.routes.finding import find_compartment
from bulkhead.routing.bindings import Compartment
from bulkhead.routing.envelopes import Audience
from bulkhead.routing.ids import TenantId, UserId
from bulkhead.routing.roles import parse_account

_AUTHOR = UserId("tenant-file")
"""Every suggestion has an author. No platform gives anybody this id."""
_MEMORIES_COMPARED = 100_000


def apply_suggestions(tx: Transaction, tenant: TenantId, section: SuggestionsSection) -> list[str]:
    """Leaves out what is waiting, remembered or dismissed, so a file can be applied again."""
    store = tx.tenant(tenant)
    if section.person:
        compartment, subject = _personal(store, section.person), Subject.PERSON
    else:
        compartment = find_compartment(store, section.compartment or "")
        subject = Subject.TEAM
    inside = tx.compartment(CompartmentKey(tenant, compartment.id))
    author = compartment.owner or store.people.find_or_create(compartment.made_in, _AUTHOR)
    waiting = Suggestions(inside).waiting(())
    known = {gist(each.text) for each in waiting}
    known |= {gist(each.text) for each in Memories(inside).current((), limit=_MEMORIES_COMPARED)}
    fresh = [
        Suggestion(
            subject=subject,
            text=text,
            private_to=None,
            confidence=Confidence.INFERRED,
            origin=Origin.IMPORTED,
            person_id=author,
            trace=None,
            evidence_id=None,
        )
        for key, text in {gist(text): text for text in section.texts}.items()
        if key not in known
    ]
    fresh = [each for each in fresh if not Suggestions(inside).was_dismissed((), each)]
    added = fresh[: max(limits.WAITING_SUGGESTIONS - len(waiting), 0)]
    for suggestion in added:
        Suggestions(inside).add(suggestion)
    whose = section.person or f"compartment {compartment.name}"
    plan = []
    if added:
        plan.append(f"+ {counted(len(added), 'suggestion')} for {whose}")
    if rest := len(fresh) - len(added):
        plan.append(
            f"! {counted(rest, 'suggestion')} for {whose} did not fit. "
            "Apply again once those that wait are reviewed."
        )
    return plan


def _personal(store: TenantStore, account: str) -> Compartment:
    space, user = parse_account(account)
    keeper = store.links.of(store.people.find_or_create(space, user)).keeper
    found = store.compartments.personal(keeper)
    return found or store.compartments.create(personal_name(), space, Audience.OWNER, keeper)
