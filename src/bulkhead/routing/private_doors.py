"""A private channel that one person has accepted as a way into their own compartment.

Its binding names no compartment, so nothing that edits bindings can lead anyone else there.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from bulkhead.routing import edits
from bulkhead.routing.bindings import Admit, Binding, Hold, Level, Respond, State, Target
from bulkhead.routing.decisions import Reason
from bulkhead.routing.envelopes import Readers, Speaker
from bulkhead.routing.ids import ProfileId, UserId
from bulkhead.routing.places import Place
from bulkhead.routing.roles import account
from bulkhead.routing.routes import Route, find_route


def door_owner(binding: Binding) -> UserId | None:
    """Whose door it is, if it is an open or a paused one."""
    if binding.target is not Target.DOOR or not edits.is_live(binding):
        return None
    assert binding.admit is not None
    (owner,) = binding.admit.people
    return owner


def open_door(
    old: Binding, moment: edits.Moment, owner: UserId, profile: ProfileId, readers: Readers
) -> Binding:
    """Nothing that was written there before it became a door is ever read in."""
    new = edits.bind(
        old,
        moment,
        profile=profile,
        target=Target.DOOR,
        admit=Admit(Level.LISTED, frozenset({owner})),
        respond=Respond.ALL,
        readers=readers,
        served_before=True,
    )
    return replace(new, bound_by=account(old.place.space, owner), bound_at=moment.now)


def leave_door(door: Binding, moment: edits.Moment) -> Binding:
    """An admin's pause outlasts the door."""
    left = edits.inherit(door, moment)
    return edits.pause(left, moment.now, Hold.ADMIN) if door.hold is Hold.ADMIN else left


def find_served_route(
    chain: Sequence[Place], bindings: Mapping[Place, Binding], speaker: Speaker | None
) -> Route | Reason:
    """As `find_route`, but a door is served only as its owner's DM is, and by the same profile."""
    route = find_route(chain, bindings)
    if isinstance(route, Reason):
        return route
    door = next((b for b in route.walked if b.target is Target.DOOR), None)
    if door is None:
        return route
    if any(b.state is State.ACTIVE for b in route.walked if b is not door):
        return Reason.WRONG_AUDIENCE  # A thread there can lead nowhere else.
    dms = find_route([Place.dms(door.place.space)], bindings)
    if isinstance(dms, Reason):
        return dms
    if speaker and not dms.admit.allows(speaker):
        return Reason.NOT_ADMITTED
    served = replace(door, profile=dms.nearest.profile)
    return Route(served, served, (*route.walked, *dms.walked))
