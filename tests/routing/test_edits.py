from dataclasses import replace

import pytest

from bulkhead.routing import edits
from bulkhead.routing.bindings import Admit, Binding, Hold, Level, Respond, State, Target
from tests.routing.support import CHANNEL, NOON, PRIVATE, PUBLIC, THREAD, bound

MOMENT = edits.Moment(NOON, epoch=8)
NEVER_BOUND = Binding(place=CHANNEL)
LIVE = bound(CHANNEL, epoch=3, admit=Admit(Level.GUESTS), respond=Respond.ALL, readers=PRIVATE)
CLOSED = edits.close(LIVE, MOMENT, in_chat=True)
WIDENED = edits.observe_readers(LIVE, PUBLIC, NOON)


def bind(old, **changes):
    wish = {"profile": "legal", "target": Target.FIXED, "compartment": LIVE.compartment}
    return edits.bind(old, MOMENT, **wish | changes)


def begins_an_epoch(binding):
    return (binding.epoch, binding.history_from) == (MOMENT.epoch, NOON)


def test_only_a_place_that_was_never_served_may_read_what_came_before():
    assert bind(NEVER_BOUND).history_from is None
    assert begins_an_epoch(bind(NEVER_BOUND, served_before=True))
    assert begins_an_epoch(bind(edits.close(NEVER_BOUND, MOMENT, in_chat=True)))
    assert begins_an_epoch(bind(edits.inherit(LIVE, MOMENT)))


def test_a_new_profile_keeps_the_epoch_and_the_other_options():
    assert bind(LIVE) == replace(LIVE, profile="legal", changed_at=NOON)


def test_another_compartment_begins_an_epoch():
    assert begins_an_epoch(bind(LIVE, compartment="other"))
    assert begins_an_epoch(bind(LIVE, target=Target.PER_THREAD, compartment=None))


def test_reopening_begins_an_epoch_even_in_the_same_compartment_and_drops_old_options():
    reopened = bind(CLOSED)

    assert begins_an_epoch(reopened)
    assert (reopened.admit, reopened.respond, reopened.closed_in_chat) == (None, None, False)


def test_a_thread_that_takes_or_drops_its_own_profile_keeps_its_conversation():
    follower = bind(Binding(place=THREAD), target=Target.PARENT, compartment=None)

    assert follower.epoch == edits.inherit(follower, MOMENT).epoch == 0


@pytest.mark.parametrize("old", [LIVE, NEVER_BOUND])
def test_resume_undoes_pause(old):
    paused = edits.pause(old, NOON, Hold.ADMIN)

    assert paused.state is State.PAUSED
    assert edits.resume(paused, NOON) == replace(old, changed_at=NOON)


@pytest.mark.parametrize("old", [CLOSED, WIDENED])
@pytest.mark.parametrize("hold", list(Hold))
def test_pause_and_resume_are_no_way_around_bind(old, hold):
    assert edits.resume(edits.pause(old, NOON, hold), NOON) == old
    assert bind(old).state is State.ACTIVE


def test_archiving_does_not_replace_an_admins_pause():
    paused = edits.pause(LIVE, NOON, Hold.ADMIN)

    assert edits.pause(paused, NOON, Hold.ARCHIVED).hold is Hold.ADMIN


def test_fewer_readers_are_recorded_but_do_not_undo_a_pause():
    assert edits.observe_readers(replace(LIVE, readers=PUBLIC), PRIVATE, NOON) == LIVE
    assert edits.observe_readers(WIDENED, PRIVATE, NOON).hold is Hold.WIDENED


@pytest.mark.parametrize("old", [LIVE, CLOSED])
def test_inherit_leaves_no_binding_and_begins_an_epoch(old):
    new = edits.inherit(old, MOMENT)

    assert (new.state, new.profile, new.compartment, new.admit) == (State.INHERITS, *[None] * 3)
    assert begins_an_epoch(new)


def test_a_private_channel_that_inherits_still_pauses_when_it_is_made_public():
    inheriting = edits.inherit(LIVE, MOMENT)

    assert edits.observe_readers(inheriting, PUBLIC, NOON).hold is Hold.WIDENED


def test_inherit_accepts_the_readers_that_paused_a_channel():
    inheriting = edits.inherit(WIDENED, MOMENT)

    assert edits.observe_readers(inheriting, PUBLIC, NOON).state is State.INHERITS
