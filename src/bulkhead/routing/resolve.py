"""The resolver. docs/concepts/routing.md states its rules."""

from collections.abc import Collection
from dataclasses import replace
from datetime import datetime

from bulkhead.routing.bindings import Binding, Compartment, Respond, State, Target
from bulkhead.routing.decisions import (
    Chain,
    Decision,
    Deferred,
    FirstUse,
    Ignored,
    Link,
    Reason,
    Refused,
    Routed,
)
from bulkhead.routing.envelopes import Audience, Conversation, Location, Standing
from bulkhead.routing.facts import Addressing, Facts
from bulkhead.routing.places import Place, PlaceKind, Space
from bulkhead.routing.private_doors import find_served_route
from bulkhead.routing.roles import Tenant, all_members_are_staff, is_staff
from bulkhead.routing.routes import Route, find_route, records_along, widening_of
from bulkhead.routing.scope import Scope
from bulkhead.routing.suspensions import Unit, objection


def resolve(facts: Facts) -> Decision | FirstUse:
    """Decide whom a message, command or turn is served for. When in doubt it refuses."""
    here, tenant = facts.location, facts.tenant
    if here is None:
        return Deferred()
    chain = tuple(Link(b.place, b.state) for b in records_along(here.chain, facts.bindings))

    def refuse(reason: Reason) -> Refused | Ignored:
        return Refused(reason, chain) if is_addressed(here, facts.addressing) else Ignored(chain)

    if here.kind in (Conversation.UNKNOWN, Conversation.CATEGORY):
        return refuse(Reason.UNKNOWN_CONVERSATION)
    if here.space is None:
        return refuse(Reason.NO_HOME)
    if tenant is None:
        return refuse(Reason.NOT_ENROLLED)
    if reason := objection(facts.suspensions, Unit.TENANT, Unit.SPACE):
        return refuse(reason)
    route = find_served_route(here.chain, facts.bindings, facts.speaker)
    if isinstance(route, Reason):
        if _is_cut_off(here, tenant, facts):
            return Ignored(chain, stopped_by=route)
        return refuse(route)
    if reason := _readers_objection(here, route):
        return refuse(reason)
    if not _wants_answer(here, route, tenant, facts.addressing):
        return Ignored(chain)
    history_from = _history_from(facts, route)
    if facts.addressing and history_from and facts.addressing.sent_at < history_from:
        # Redelivered or read back, but written when the place had another compartment, or none.
        return refuse(Reason.EARLIER_EPOCH)
    return _serve(facts, here, here.space, tenant, route, chain)


def is_addressed(here: Location | None, addressing: Addressing | None) -> bool:
    """Whether the person plainly spoke to the bot, and so is owed a reply or a refusal."""
    return (
        addressing is None
        or addressing.mentions_bot
        or (here is not None and here.kind is Conversation.DM)
    )


def choose_home(chosen: Space | None, used: Collection[Space]) -> Space | None:
    """The space that a DM without one goes to."""
    if chosen is None and len(used) == 1:
        return next(iter(used))
    return chosen


def _readers_objection(here: Location, route: Route) -> Reason | None:
    for binding in route.walked:
        if binding.readers and here.readers.wider_than(binding.readers):
            return widening_of(binding)
    if here.readers.audience is Audience.EXTERNAL and not route.supplier.place.channel:
        # A DM with an outsider is still read by that one person only.
        return None if here.kind is Conversation.DM else Reason.SHARED_CHANNEL
    return None


def _outsiders_read(here: Location, route: Route, tenant: Tenant) -> bool:
    if here.kind is Conversation.DM:
        return False
    all_are_staff = all_members_are_staff(tenant, route.nearest.place.space)
    beyond_staff = not (all_are_staff or here.viewers <= tenant.staff_roles)
    shared = here.readers.audience is Audience.EXTERNAL
    return shared or route.admit.invites_outsiders or beyond_staff or bool(here.has_guests)


def _wants_answer(
    here: Location, route: Route, tenant: Tenant, addressing: Addressing | None
) -> bool:
    if addressing is None or is_addressed(here, addressing):
        return True
    if route.changed_at and addressing.sent_at < route.changed_at:
        return False  # It was chatter when it was written, and reading it back changes nothing.
    default = Respond.MENTION if _outsiders_read(here, route, tenant) else Respond.THREAD
    follow_up = (
        here.thread is not None and addressing.thread_joined and not addressing.addresses_other
    )
    match route.respond or default:
        case Respond.MENTION:
            return False
        case Respond.THREAD:
            return follow_up
        case Respond.FIRST:
            return follow_up or addressing.opens_thread
        case Respond.ALL:
            return True


def _is_cut_off(here: Location, tenant: Tenant, facts: Facts) -> bool:
    """Whether this is a follow-up that only a pause or a closure keeps from being answered."""
    said = facts.addressing
    if said is None or is_addressed(here, said) or not (here.thread and said.thread_joined):
        return False
    route = find_route(here.chain, {place: _as_if_open(b) for place, b in facts.bindings.items()})
    if isinstance(route, Reason) or route.is_muted or route.is_personal:
        return False
    return _wants_answer(here, route, tenant, said)


def _as_if_open(binding: Binding) -> Binding:
    return replace(binding, state=State.ACTIVE if binding.profile else State.INHERITS, hold=None)


def _serve(
    facts: Facts, here: Location, space: Space, tenant: Tenant, route: Route, chain: Chain
) -> Decision | FirstUse:
    """Check the speaker and the compartment of a route that stands, and build its scope."""
    speaker = facts.speaker
    if route.is_muted:
        return Refused(Reason.MUTED, chain)
    if speaker is None:
        return Deferred(chain)
    if speaker.standing is Standing.SUSPENDED:
        return Refused(Reason.SUSPENDED, chain)
    if reason := objection(facts.suspensions, Unit.ACCOUNT):
        return Refused(reason, chain)
    if not route.admit.allows(speaker):
        return Refused(Reason.NOT_ADMITTED, chain)
    if facts.personal_owner and facts.personal_owner.keeper_suspended:
        return Refused(Reason.LINK_SUSPENDED, chain)
    if facts.dm_closed:
        return Refused(Reason.DM_CLOSED, chain)
    if reason := objection(facts.suspensions, Unit.COMPARTMENT):
        return Refused(reason, chain)
    if facts.person is None:
        return FirstUse(chain, person=True)
    compartment = _compartment(facts, route)
    if compartment is None:
        return FirstUse(chain, slot=route.slot)
    if not _fits(compartment, here, route, facts):
        return Refused(Reason.WRONG_AUDIENCE, chain)

    assert route.nearest.profile is not None
    inside = tuple(place for place in here.chain if place.channel)
    staff = is_staff(tenant, space, speaker)
    scope = Scope(
        tenant=tenant.id,
        compartment=compartment,
        profile=facts.profiles[route.nearest.profile],
        person=facts.person,
        conversation=inside[0] if inside else Place.of_channel(space, here.channel),
        binding=route.nearest.place,
        epoch=route.epoch,
        history_from=_history_from(facts, route),
        admit=route.admit,
        speaker_is_staff=staff,
        outsiders_read=_outsiders_read(here, route, tenant)
        or here.has_guests is None
        or (bool(inside) and not staff),
        private_to=_private_to(here, inside),
        inside=inside,
    )
    in_channel = here.kind is Conversation.CHANNEL and here.thread is None
    return Routed(scope, chain, wants_thread=in_channel and bool(route.nearest.threads))


def _history_from(facts: Facts, route: Route) -> datetime | None:
    moved_at = facts.personal_owner.moved_at if facts.personal_owner else None
    return max(filter(None, [route.history_from, moved_at]), default=None)


def _compartment(facts: Facts, route: Route) -> Compartment | None:
    if route.is_personal:
        return facts.personal
    if slot := route.slot:
        return facts.slots.get(slot)
    assert route.supplier.compartment is not None
    return facts.compartments[route.supplier.compartment]


def _fits(compartment: Compartment, here: Location, route: Route, facts: Facts) -> bool:
    if here.kind is Conversation.DM or route.supplier.target is Target.DOOR:
        return compartment.owner == facts.keeper
    return compartment.owner is None and compartment.audience in (None, here.readers.audience)


def _private_to(here: Location, inside: tuple[Place, ...]) -> Place | None:
    for place in inside:
        if here.private_thread if place.kind is PlaceKind.THREAD else here.readers.private:
            return place
    return None
