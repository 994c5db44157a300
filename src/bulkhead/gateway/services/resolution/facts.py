"""Reads what the resolver needs to know about one place and one person."""

from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.services.resolution.groups import require_roles
from bulkhead.gateway.services.resolution.links import personal_owner_of
from bulkhead.gateway.services.resolution.lookups import Presence
from bulkhead.gateway.services.resolution.misplaced import bindings_over
from bulkhead.routing.bindings import Profile
from bulkhead.routing.facts import Addressing, Facts
from bulkhead.routing.places import Place
from bulkhead.routing.private_doors import find_served_route
from bulkhead.routing.routes import Route


def load_facts(
    tx: Transaction,
    presence: Presence,
    addressing: Addressing | None = None,
    pinned: Profile | None = None,
) -> Facts:
    """`pinned` stands in for whichever profile the route names now. Raises `RolesUnknown`."""
    here, speaker = presence.location, presence.speaker
    tenant = tx.tenants.of_space(here.space) if here.space else None
    if here.space is None or tenant is None:
        return Facts(location=here, speaker=speaker, addressing=addressing)
    store = tx.tenant(tenant.id)
    bindings = bindings_over(store, here, Place.dms(here.space))
    route = find_served_route(here.chain, bindings, speaker)
    if speaker is None or not isinstance(route, Route):
        return Facts(
            location=here,
            speaker=speaker,
            addressing=addressing,
            tenant=tenant,
            bindings=bindings,
            suspensions=store.suspensions.over(here.space),
        )

    require_roles(route.admit, speaker)
    person = store.people.find(here.space, speaker.id)
    profile, fixed, slot = route.nearest.profile, route.supplier.compartment, route.slot
    assert profile is not None
    named = store.compartments.get(fixed) if fixed else None
    in_slot = slot and store.compartments.in_slot(slot)
    personal_owner = personal_owner_of(store, person) if person and route.is_personal else None
    personal = store.compartments.personal(personal_owner.keeper) if personal_owner else None
    serving = [each for each in (fixed, in_slot and in_slot.id, personal and personal.id) if each]
    return Facts(
        location=here,
        speaker=speaker,
        addressing=addressing,
        tenant=tenant,
        person=person,
        bindings=bindings,
        profiles={profile: pinned or store.profiles.get(profile)},
        compartments={named.id: named} if named else {},
        slots={slot: in_slot} if slot and in_slot else {},
        dm_closed=route.is_personal and store.closed_dms.has(here.space, speaker.id),
        personal=personal,
        personal_owner=personal_owner,
        suspensions=store.suspensions.over(here.space, speaker.id, serving),
    )
