"""A private channel that leads into one person's own compartment."""

from bulkhead.routing.bindings import Admit, Level, State, Target
from bulkhead.routing.decisions import Reason
from bulkhead.routing.private_doors import find_served_route
from tests.routing.support import CHANNEL, DMS, IN_THREAD, MEMBER, THREAD, bound

DOOR = bound(CHANNEL, target=Target.DOOR, admit=Admit(Level.LISTED, frozenset({MEMBER.id})))


def route(*bindings):
    return find_served_route(IN_THREAD.chain, {each.place: each for each in bindings}, MEMBER)


def dms(**changes):
    return bound(DMS, target=Target.PER_PERSON, profile="assistant", **changes)


def test_a_door_is_open_only_while_dms_are():
    assert route(DOOR, dms()).nearest.profile == "assistant"

    assert route(DOOR, dms(state=State.CLOSED)) is Reason.CLOSED
    assert route(DOOR) is Reason.UNBOUND


def test_a_thread_behind_a_door_cannot_lead_to_a_teams_compartment():
    assert route(bound(CHANNEL), bound(THREAD)).supplier.compartment == "thread"

    assert route(DOOR, dms(), bound(THREAD)) is Reason.WRONG_AUDIENCE
