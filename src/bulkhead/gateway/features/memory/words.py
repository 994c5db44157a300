"""Memories and suggestions in words, as Markdown."""

from collections.abc import Collection

from bulkhead.adapters.commands import Button
from bulkhead.adapters.markdown import escape
from bulkhead.adapters.wording import clip
from bulkhead.gateway.db.stores import CompartmentStore, TenantStore
from bulkhead.gateway.features.memory.queries import Confidence, Memories, Memory, Origin
from bulkhead.gateway.features.memory.suggesting import expiry_of
from bulkhead.gateway.features.memory.suggestion_queries import Proposal, Suggestion
from bulkhead.gateway.services.prompt.quotations import QUOTED_CHARACTERS, quotation, readable_lines
from bulkhead.gateway.services.resolution.words import place_name
from bulkhead.routing.bindings import Compartment
from bulkhead.routing.envelopes import Audience
from bulkhead.routing.places import Place
from bulkhead.routing.scope import Scope

_MADE = {
    Origin.USER: "written by",
    Origin.AGENT: "suggested by the assistant and saved by",
    Origin.IMPORTED: "imported and saved by",
    Origin.SYSTEM: "suggested by consolidation and saved by",
}
_QUESTIONS = {
    Proposal.NEW: "Shall I remember this?",
    Proposal.MERGE: "Shall I merge these memories?",
    Proposal.CONTRADICTION: "This contradicts what I remember. Shall I correct that?",
    Proposal.STALE: "Shall I forget what looks stale? The reason:",
}
_REPLACES = "Save replaces these, and keeps them as its history:"
_FORGETS = "Save forgets these for good, with their earlier versions:"


def readers_of(tenant: TenantStore, scope: Scope, private_to: Place | None) -> str:
    """Who would read a memory that is kept with that privacy."""
    if scope.compartment.owner:
        return f"only you, in {place_name(private_to)}" if private_to else "only you"
    if private_to:
        there = f"only people in {place_name(private_to)}"
        return f"{there}, **outsiders included**" if scope.outsiders_read else there
    bindings = tenant.bindings.naming(scope.compartment.id)
    outsiders = (
        scope.outsiders_read
        or scope.compartment.audience is Audience.EXTERNAL
        or any(binding.admit and binding.admit.invites_outsiders for binding in bindings)
    )
    return everyone_in(scope.compartment, outsiders=outsiders)


def everyone_in(compartment: Compartment, *, outsiders: bool) -> str:
    everyone = f"everyone in every place of compartment `{compartment.name}`"
    return f"{everyone}, **outsiders included**" if outsiders else everyone


def memory_item(memory: Memory, *, brief: bool = False) -> str:
    facts = [
        memory.subject,
        "low confidence" if memory.confidence is Confidence.LOW else memory.confidence,
        f"{_MADE[memory.origin]} {escape(memory.approver)} on {memory.made_at:%Y-%m-%d}",
    ]
    if memory.trace:
        facts.append(f"trace `{memory.trace}`")
    if memory.private_to:
        facts.append("private to this place")
    if memory.expires_at:
        facts.append(f"{'expired' if memory.expired else 'expires'} {memory.expires_at:%Y-%m-%d}")
    if memory.superseded_by:
        facts.append("since replaced")
    text = clip(memory.text, QUOTED_CHARACTERS) if brief else memory.text
    return f"- `{memory.id}` {escape(text)} ({', '.join(facts)})"


def evidence(store: CompartmentStore, inside: Collection[Place], line: int | None) -> list[str]:
    if line is None:
        return []
    found = readable_lines(store, inside, [line])
    return [f"Evidence: {quotation(found[0]) if found else 'a message that is not available.'}"]


def offer(
    tenant: TenantStore, store: CompartmentStore, scope: Scope, suggestion: Suggestion
) -> tuple[str, tuple[Button, ...]]:
    readers = readers_of(tenant, scope, suggestion.private_to)
    buttons = (
        Button("Save", f"memory save {suggestion.id}", primary=True),
        Button("Dismiss", f"memory dismiss {suggestion.id}"),
    )
    return describe_suggestion(store, scope.inside, suggestion, readers), buttons


def describe_suggestion(
    store: CompartmentStore, inside: Collection[Place], suggestion: Suggestion, readers: str
) -> str:
    """The exact text, the evidence and who would read it."""
    parts = [f"**{_QUESTIONS[suggestion.kind]}**", f"> {escape(suggestion.text)}"]
    if replaced := Memories(store).by_id(inside, suggestion.replaces):
        parts.append(_FORGETS if suggestion.kind is Proposal.STALE else _REPLACES)
        parts.append("\n".join(map(memory_item, replaced)))
    parts += evidence(store, inside, suggestion.evidence_id)
    if expiry := expiry_of(suggestion, replaced):
        parts.append(f"It would expire on {expiry:%Y-%m-%d}.")
    if suggestion.kind is not Proposal.STALE:
        if suggestion.confidence is Confidence.LOW:
            parts.append("My confidence is low, so I would use it only when there is room.")
        parts.append(f"Who would read it: {readers}.")
    return "\n\n".join(parts)
