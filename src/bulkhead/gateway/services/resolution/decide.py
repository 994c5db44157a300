"""The resolution step. Messages, commands, buttons and jobs all get their scope here."""

from collections.abc import Callable
from dataclasses import replace

from bulkhead.gateway.db.handle import CompartmentKey, now
from bulkhead.gateway.db.queries.audit import SYSTEM, acting_as
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.services.resolution.departures import note_return
from bulkhead.gateway.services.resolution.facts import load_facts
from bulkhead.gateway.services.resolution.lookups import Presence
from bulkhead.gateway.services.resolution.names import free_name, personal_name
from bulkhead.routing.bindings import Binding, Compartment, Profile, Slot
from bulkhead.routing.decisions import Decision, FirstUse, Reason, Routed
from bulkhead.routing.edits import observe_readers, unmute
from bulkhead.routing.envelopes import Audience, Conversation, Location
from bulkhead.routing.facts import Addressing, Facts
from bulkhead.routing.ids import TenantId
from bulkhead.routing.places import Place
from bulkhead.routing.resolve import resolve
from bulkhead.routing.scope import Scope

ApplyTemplate = Callable[[Transaction, Compartment, Slot, Location], None]
"""Sets up a compartment that first use has made, under a binding that names a template."""


def decide(
    tx: Transaction,
    presence: Presence,
    addressing: Addressing | None = None,
    apply_template: ApplyTemplate | None = None,
) -> Decision:
    """Resolve, and store whatever that calls for: a person, a compartment, a place's readers."""
    facts = load_facts(tx, presence, addressing)
    if note_return(tx, facts):
        facts = load_facts(tx, presence, addressing)
    decision = resolve(facts)
    if facts.tenant and _has_news(facts, decision):
        # Others may be making the same things, so take the tenant's lock and look again.
        tx.tenants.begin_edit(facts.tenant.id)
        while isinstance(
            decision := resolve(facts := load_facts(tx, presence, addressing)), FirstUse
        ):
            _provision(tx, facts, decision, apply_template)
        _note_readers(tx, facts, decision)
    assert not isinstance(decision, FirstUse)
    return decision


def peek(
    tx: Transaction, presence: Presence, addressing: Addressing | None = None
) -> Decision | FirstUse:
    """Resolve, and change nothing."""
    return resolve(load_facts(tx, presence, addressing))


def recheck(
    tx: Transaction,
    presence: Presence,
    compartment: CompartmentKey,
    epoch: int,
    pinned: Profile | None = None,
    *,
    despite_mute: bool = False,
) -> Scope | None:
    """The scope of work under way, or `None` if its compartment, epoch or admission changed."""
    facts = load_facts(tx, presence, pinned=pinned)
    if despite_mute:
        unmuted = {place: unmute(binding) for place, binding in facts.bindings.items()}
        facts = replace(facts, bindings=unmuted)
    decision = resolve(facts)
    if not isinstance(decision, Routed):
        return None
    scope = decision.scope
    return scope if (CompartmentKey.of(scope), scope.epoch) == (compartment, epoch) else None


def record_readers(tx: Transaction, tenant: TenantId, here: Location) -> Binding:
    """Pauses the channel if more people read it than before. Call `begin_edit` first."""
    assert here.space is not None
    bindings = tx.tenant(tenant).bindings
    old = bindings.at(Place.of_channel(here.space, here.channel))
    new = observe_readers(old, here.readers, now())
    if new.hold != old.hold:
        with acting_as(SYSTEM):  # Not whoever's message happened to show it.
            bindings.save(new)
    elif new != old:
        bindings.note(new)
    return new


def _has_news(facts: Facts, decision: Decision | FirstUse) -> bool:
    if isinstance(decision, FirstUse):
        return True
    if isinstance(decision, Routed) and decision.scope.compartment.audience is None:
        return True
    here = facts.location
    if not (here and here.space and _shows_readers(here, decision)):
        return False
    place = Place.of_channel(here.space, here.channel)
    channel = facts.bindings.get(place) or Binding(place=place)
    return observe_readers(channel, here.readers, now()) != channel


def _shows_readers(here: Location, decision: Decision) -> bool:
    telling = (Reason.BOUND, Reason.WIDENED, Reason.DOOR_EXPOSED)
    return here.kind is not Conversation.DM and decision.reason in telling


def _note_readers(tx: Transaction, facts: Facts, decision: Decision) -> None:
    assert facts.tenant and facts.location
    if _shows_readers(facts.location, decision):
        record_readers(tx, facts.tenant.id, facts.location)
    if isinstance(decision, Routed):
        compartments = tx.tenant(facts.tenant.id).compartments
        compartments.settle_audience(decision.scope.compartment.id, facts.location.readers.audience)


def _provision(
    tx: Transaction, facts: Facts, need: FirstUse, apply_template: ApplyTemplate | None
) -> None:
    here = facts.location
    assert facts.tenant and facts.speaker and here and here.space
    store = tx.tenant(facts.tenant.id)
    if need.person:
        store.people.find_or_create(here.space, facts.speaker.id)
    elif need.slot:
        wish = "-".join(filter(None, [here.name or here.channel, need.slot.place.thread]))
        made = store.compartments.create(free_name(store, wish), here.space, here.readers.audience)
        store.compartments.fill_slot(need.slot, made.id)
        if facts.bindings[need.slot.binding].template:
            assert apply_template, "it would be served without its template's limits"
            apply_template(tx, made, need.slot, here)
    else:
        store.compartments.create(personal_name(), here.space, Audience.OWNER, facts.keeper)
