from dataclasses import replace

import pytest

from bulkhead.routing.bindings import Admit, Level, Respond, Target
from bulkhead.routing.decisions import Ignored, Routed
from tests.routing.support import (
    CHANNEL,
    CHATTER,
    DMS,
    EARLIER,
    IN_CHANNEL,
    IN_DM,
    IN_THREAD,
    LATER,
    MENTION,
    PUBLIC,
    SHARED,
    TENANT,
    THREAD,
    bound,
    compartment,
    decided,
)

JOINED = replace(CHATTER, thread_joined=True)
MESSAGES = {
    "mention": (IN_CHANNEL, MENTION),
    "follow-up": (IN_THREAD, JOINED),
    "opening post": (IN_THREAD, replace(CHATTER, opens_thread=True)),
    "to somebody else": (IN_THREAD, replace(JOINED, addresses_other=True)),
    "in another thread": (IN_THREAD, CHATTER),
    "after an inline answer": (IN_CHANNEL, JOINED),
}
WITH_STAFF = replace(TENANT, staff_roles=frozenset({"staff"}))


def answered(*bindings, readers=PUBLIC, viewers=(), tenant=TENANT):
    def is_answered(name):
        here, addressing = MESSAGES[name]
        here = replace(here, readers=readers, viewers=frozenset(viewers))
        decision = decided(
            here, *bindings, addressing=addressing, tenant=tenant, audience=readers.audience
        )
        assert isinstance(decision, Routed | Ignored)
        return isinstance(decision, Routed)

    return set(filter(is_answered, MESSAGES))


@pytest.mark.parametrize(
    ("respond", "expected"),
    [
        (Respond.MENTION, {"mention"}),
        (Respond.THREAD, {"mention", "follow-up"}),
        (None, {"mention", "follow-up"}),
        (Respond.FIRST, {"mention", "follow-up", "opening post"}),
        (Respond.ALL, set(MESSAGES)),
    ],
)
def test_each_mode_adds_to_the_one_before(respond, expected):
    assert answered(bound(CHANNEL, respond=respond)) == expected


@pytest.mark.parametrize(
    ("admit", "place"),
    [
        (Admit(Level.GUESTS), {}),
        (None, {"readers": SHARED}),
        (None, {"tenant": WITH_STAFF, "viewers": ["staff", "everyone"]}),
    ],
)
def test_where_outsiders_read_it_waits_for_a_mention_unless_told_otherwise(admit, place):
    assert answered(bound(CHANNEL, admit=admit), **place) == {"mention"}
    assert "follow-up" in answered(bound(CHANNEL, admit=admit, respond=Respond.THREAD), **place)


def test_a_channel_that_only_staff_can_see_has_no_outsiders():
    assert "follow-up" in answered(bound(CHANNEL), tenant=WITH_STAFF, viewers=["staff"])


def test_a_thread_takes_its_channels_mode_unless_it_has_one():
    channel, thread = bound(CHANNEL, respond=Respond.ALL), bound(THREAD, target=Target.PARENT)

    assert "in another thread" in answered(thread, channel)
    assert "follow-up" not in answered(replace(thread, respond=Respond.MENTION), channel)


def test_a_dm_is_always_answered():
    dms = bound(DMS, target=Target.PER_PERSON, respond=Respond.MENTION)
    personal = compartment("personal", owner="person")

    assert isinstance(decided(IN_DM, dms, addressing=CHATTER, personal=personal), Routed)


def test_chatter_from_before_a_change_of_mode_stays_chatter():
    assert answered(bound(CHANNEL, respond=Respond.ALL, changed_at=EARLIER)) == set(MESSAGES)
    assert answered(bound(CHANNEL, respond=Respond.ALL, changed_at=LATER)) == {"mention"}
