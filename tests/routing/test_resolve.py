"""The numbered rules of docs/concepts/routing.md."""

from dataclasses import replace

import pytest

from bulkhead.gateway.services.resolution.words import REFUSALS
from bulkhead.routing.bindings import Admit, Binding, Hold, Level, Slot, State, Target
from bulkhead.routing.decisions import Deferred, FirstUse, Ignored, Reason, Refused, Routed
from bulkhead.routing.envelopes import Audience, Conversation, Standing
from bulkhead.routing.ids import Platform
from bulkhead.routing.places import Space
from bulkhead.routing.resolve import choose_home
from tests.routing.support import (
    CATEGORY,
    CHANNEL,
    CHATTER,
    DMS,
    EARLIER,
    GUILD,
    IN_CHANNEL,
    IN_DM,
    IN_THREAD,
    LATER,
    MEMBER,
    PRIVATE,
    PUBLIC,
    SHARED,
    SPACE,
    THREAD,
    bound,
    compartment,
    decided,
)

CHAIN = (THREAD, CHANNEL, CATEGORY, SPACE)
STOPS = [(State.CLOSED, Reason.CLOSED), (State.PAUSED, Reason.PAUSED)]
PERSONAL = compartment("personal", Audience.OWNER, owner="person")


@pytest.mark.parametrize("nearest", range(4))
def test_the_nearest_binding_wins_and_the_decision_shows_its_chain(nearest):
    decision = decided(IN_THREAD, *map(bound, CHAIN[nearest:]))

    scope, place = decision.scope, CHAIN[nearest]
    assert (scope.binding, scope.conversation) == (place, THREAD)
    assert scope.profile.name == scope.compartment.name == place.kind
    assert [(link.place, link.state is State.ACTIVE) for link in decision.chain] == [
        (link, number >= nearest) for number, link in enumerate(CHAIN)
    ]


def test_a_threads_binding_says_nothing_about_its_channel():
    assert decided(IN_CHANNEL, bound(THREAD)).reason is Reason.UNBOUND


def test_a_dm_is_served_by_the_dms_binding_alone():
    dms = bound(DMS, target=Target.PER_PERSON)

    assert decided(IN_DM, dms, personal=PERSONAL).scope.compartment == PERSONAL
    assert decided(IN_DM, bound(SPACE), personal=PERSONAL).reason is Reason.UNBOUND


def test_a_group_dm_needs_a_binding_of_its_own():
    group = replace(IN_CHANNEL, kind=Conversation.GROUP_DM)

    assert decided(group, bound(CHANNEL)).scope.conversation == CHANNEL
    assert decided(group, bound(SPACE), bound(DMS)).reason is Reason.UNBOUND


@pytest.mark.parametrize(
    ("doubt", "reason"),
    [
        ({"bindings": {}}, Reason.UNBOUND),
        ({"tenant": None}, Reason.NOT_ENROLLED),
        ({"speaker": replace(MEMBER, standing=Standing.SUSPENDED)}, Reason.SUSPENDED),
        ({"location": replace(IN_CHANNEL, kind=Conversation.UNKNOWN)}, Reason.UNKNOWN_CONVERSATION),
        ({"location": replace(IN_DM, space=None)}, Reason.NO_HOME),
    ],
)
def test_there_is_no_default(doubt, reason):
    decision = decided(IN_CHANNEL, bound(SPACE), **doubt)

    assert isinstance(decision, Refused) and decision.reason is reason


@pytest.mark.parametrize("missing", ["location", "speaker"])
def test_a_missing_look_up_is_never_guessed(missing):
    assert isinstance(decided(IN_CHANNEL, bound(SPACE), **{missing: None}), Deferred)


@pytest.mark.parametrize(("state", "reason"), STOPS)
def test_a_stopped_channel_stops_every_thread_and_does_not_fall_back(state, reason):
    stopped = bound(CHANNEL, state=state)

    assert decided(IN_CHANNEL, stopped, bound(SPACE)).reason is reason
    assert decided(IN_THREAD, bound(THREAD), stopped, bound(SPACE)).reason is reason


@pytest.mark.parametrize("wide", [CATEGORY, SPACE])
@pytest.mark.parametrize(("state", "reason"), STOPS)
def test_a_stopped_category_or_space_stops_only_what_inherits(wide, state, reason):
    stopped, follower = bound(wide, state=state), bound(THREAD, target=Target.PARENT)

    assert isinstance(decided(IN_THREAD, bound(CHANNEL), stopped), Routed)
    assert isinstance(decided(IN_THREAD, bound(THREAD), stopped), Routed)
    assert decided(IN_THREAD, stopped).reason is reason
    assert decided(IN_THREAD, follower, stopped).reason is reason


def test_a_thread_with_its_own_profile_follows_its_channels_compartment_and_speakers():
    follower, guests = bound(THREAD, target=Target.PARENT), Admit(Level.GUESTS)

    scope = decided(IN_THREAD, follower, bound(CHANNEL, admit=guests)).scope

    assert (scope.profile.name, scope.compartment.name) == ("thread", "channel")
    assert scope.admit == guests
    assert decided(IN_THREAD, follower).reason is Reason.UNBOUND


@pytest.mark.parametrize(
    ("target", "here", "owner"),
    [
        (Target.PER_CHANNEL, IN_CHANNEL, CHANNEL),
        (Target.PER_CHANNEL, IN_THREAD, CHANNEL),
        (Target.PER_THREAD, IN_THREAD, THREAD),
        (Target.PER_THREAD, IN_CHANNEL, CHANNEL),
    ],
)
def test_a_compartment_is_made_on_first_use_and_found_afterwards(target, here, owner):
    wide, slot, made = bound(SPACE, target=target, epoch=3), Slot(owner, SPACE, 3), compartment("x")

    assert decided(here, wide).slot == slot
    assert decided(here, wide, slots={slot: made}).scope.compartment == made


def test_nothing_is_made_for_somebody_who_is_refused():
    wide, guest = bound(SPACE, target=Target.PER_CHANNEL), replace(MEMBER, standing=Standing.GUEST)

    assert isinstance(decided(IN_CHANNEL, wide, person=None), FirstUse)
    assert isinstance(decided(IN_CHANNEL, wide, person=None, speaker=guest), Refused)


@pytest.mark.parametrize(
    ("admit", "admitted"),
    [
        (None, {Standing.MEMBER}),
        (Admit(Level.GUESTS), {Standing.MEMBER, Standing.GUEST}),
        (Admit(Level.EXTERNAL), {Standing.MEMBER, Standing.GUEST, Standing.EXTERNAL}),
        (Admit(Level.LISTED, people=frozenset({"5"})), set(Standing) - {Standing.SUSPENDED}),
        (Admit(Level.LISTED, roles=frozenset({"9"})), set(Standing) - {Standing.SUSPENDED}),
        (Admit(Level.LISTED, people=frozenset({"9"}), roles=frozenset({"5"})), set()),
    ],
)
def test_who_may_speak(admit, admitted):
    def is_served(standing):
        speaker = replace(MEMBER, standing=standing, roles=frozenset({"9"}), is_platform_admin=True)
        return isinstance(decided(IN_CHANNEL, bound(CHANNEL, admit=admit), speaker=speaker), Routed)

    assert set(filter(is_served, Standing)) == admitted


@pytest.mark.parametrize("audience", [Audience.MEMBERS, Audience.EXTERNAL])
@pytest.mark.parametrize("readers", [PUBLIC, SHARED])
def test_a_compartment_serves_one_audience(audience, readers):
    decision = decided(replace(IN_CHANNEL, readers=readers), bound(CHANNEL), audience=audience)

    fits = audience is readers.audience
    assert decision.reason is (Reason.BOUND if fits else Reason.WRONG_AUDIENCE)


@pytest.mark.parametrize("wide", [CATEGORY, SPACE])
def test_a_wide_binding_never_covers_a_shared_channel(wide):
    here, follower = replace(IN_THREAD, readers=SHARED), bound(THREAD, target=Target.PARENT)

    for bindings in ([bound(wide)], [follower, bound(wide)]):
        assert decided(here, *bindings, audience=None).reason is Reason.SHARED_CHANNEL


@pytest.mark.parametrize(
    ("then", "now", "reason"),
    [
        (PRIVATE, PUBLIC, Reason.WIDENED),
        (PUBLIC, SHARED, Reason.WIDENED),
        (PUBLIC, PRIVATE, Reason.BOUND),
    ],
)
def test_more_readers_stop_a_channel_and_its_threads_before_any_event_says_so(then, now, reason):
    here = replace(IN_THREAD, readers=now)

    assert decided(here, bound(THREAD), bound(CHANNEL, readers=then)).reason is reason
    assert decided(here, Binding(place=CHANNEL, readers=then), bound(SPACE)).reason is reason


def test_a_pause_for_more_readers_has_its_own_reason():
    paused = bound(CHANNEL, state=State.PAUSED, hold=Hold.WIDENED)

    assert decided(IN_CHANNEL, paused).reason is Reason.WIDENED


def test_a_personal_compartment_serves_only_its_owners_dm():
    dms, theirs = bound(DMS, target=Target.PER_PERSON), replace(PERSONAL, owner="other")
    misbound = {"channel": replace(PERSONAL, audience=None)}

    first = decided(IN_DM, dms)
    assert first == FirstUse(first.chain, person=False, slot=None)
    assert isinstance(decided(IN_DM, dms, personal=theirs), Refused)
    assert isinstance(decided(IN_CHANNEL, bound(CHANNEL), compartments=misbound), Refused)


@pytest.mark.parametrize(
    ("here", "private_to"),
    [
        (IN_THREAD, None),
        (replace(IN_THREAD, readers=PRIVATE), CHANNEL),
        (replace(IN_THREAD, private_thread=True), THREAD),
        (replace(IN_THREAD, readers=PRIVATE, private_thread=True), THREAD),
    ],
)
def test_the_scope_names_the_narrowest_private_place(here, private_to):
    scope = decided(here, bound(SPACE)).scope

    assert (scope.private_to, scope.inside) == (private_to, (THREAD, CHANNEL))


def test_a_dms_home_is_the_chosen_space_or_else_the_only_one_used():
    other = Space(Platform.DISCORD, "2")

    assert choose_home(None, [GUILD]) == GUILD
    assert choose_home(other, [GUILD, other]) == other
    assert choose_home(None, [GUILD, other]) is choose_home(None, []) is None


def test_the_epoch_is_the_newest_among_the_bindings_that_the_route_rests_on():
    thread = bound(THREAD, target=Target.PARENT, epoch=2)
    channel = bound(CHANNEL, epoch=4, history_from=EARLIER)

    scope = decided(IN_THREAD, thread, channel, bound(SPACE, epoch=9, history_from=LATER)).scope

    assert (scope.epoch, scope.history_from) == (4, EARLIER)


def test_a_message_written_in_an_earlier_epoch_is_not_served_in_this_one():
    assert isinstance(decided(IN_CHANNEL, bound(CHANNEL, history_from=EARLIER)), Routed)
    assert decided(IN_CHANNEL, bound(CHANNEL, history_from=LATER)).reason is Reason.EARLIER_EPOCH


def test_a_mute_holds_for_one_thread():
    muted = Binding(place=THREAD, muted=True)

    assert decided(IN_THREAD, muted, bound(CHANNEL)).reason is Reason.MUTED
    assert isinstance(decided(IN_CHANNEL, muted, bound(CHANNEL)), Routed)


def test_only_somebody_who_addressed_the_bot_is_refused():
    assert isinstance(decided(IN_CHANNEL, addressing=CHATTER), Ignored)
    assert isinstance(decided(IN_DM, addressing=CHATTER), Refused)
    assert isinstance(decided(IN_CHANNEL, addressing=None), Refused)


def test_every_reason_to_refuse_has_short_words():
    assert REFUSALS.keys() == set(Reason) - {Reason.BOUND, Reason.FIRST_USE, Reason.CHATTER}
    assert max(map(len, REFUSALS.values())) < 160


def test_being_listed_admits_nobody_who_has_left():
    """A thread's earlier messages are judged by `allows` alone."""
    listed = Admit(Level.LISTED, frozenset({MEMBER.id}))

    assert listed.allows(MEMBER)
    assert not listed.allows(replace(MEMBER, standing=Standing.SUSPENDED))
