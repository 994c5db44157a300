"""Two different places or messages never share a key."""

from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bulkhead.gateway.engine.intake.admission import admit
from bulkhead.gateway.engine.turns.content import Content
from bulkhead.gateway.operations.tenant_file.apply import apply
from bulkhead.gateway.operations.tenant_file.model import parse_tenant_file
from bulkhead.routing.envelopes import Address, Conversation, Envelope, Location, Message
from bulkhead.routing.ids import MalformedId, Platform
from bulkhead.routing.places import Place, Space
from tests.routing.support import GUILD, MEMBER, NOON, PUBLIC

IDS = st.text("mn_.-:/ \n", max_size=3) | st.sampled_from(["m", "n", "dms", "category:m"])


@pytest.mark.parametrize(("channel", "thread"), [("m:n", "p"), ("m", "n:p"), ("m/n", "p")])
def test_an_id_that_holds_a_separator_is_rejected(channel, thread):
    assert str(Place.of_thread(GUILD, "m_n", "p")) == "discord:1/m_n/p"
    with pytest.raises(MalformedId):
        Place.of_thread(GUILD, channel, thread)
    with pytest.raises(MalformedId):
        Address(Platform.SLACK, "T1", channel, thread)


def test_a_place_with_too_many_parts_is_rejected_with_the_forms_to_use():
    with pytest.raises(MalformedId, match="SPACE/CHANNEL/THREAD"):
        Place.parse("slack:T1/C1/1.1/2.2")


def test_a_thread_is_addressed_as_its_platform_does_it():
    assert Address.of(Place.parse("slack:T1/C1/1.1")) == Address(Platform.SLACK, "T1", "C1", "1.1")
    assert Address.of(Place.parse("discord:1/10/11")) == Address(Platform.DISCORD, "1", "11")


@given(st.sampled_from(Platform), IDS, IDS, IDS)
def test_whatever_can_be_built_is_read_back_as_itself(platform, space, one, two):
    builders = [
        lambda: Place.whole(Space(platform, space)),
        lambda: Place.dms(Space(platform, space)),
        lambda: Place.of_category(Space(platform, "m"), one),
        lambda: Place.of_channel(Space(platform, "m"), one),
        lambda: Place.of_thread(Space(platform, "m"), one, two),
        lambda: Address(platform, space, one, two),
        lambda: Address(platform, None, one),
    ]
    built = []
    for build in builders:
        with suppress(MalformedId):
            built.append(build())

    assert [type(key).parse(str(key)) for key in built] == built


def test_two_workspaces_with_the_same_channel_and_message_ids_share_nothing(database):
    def arrives(team):
        message = Message(
            address=Address(Platform.SLACK, team, "C40"),
            id="1700000000.000100",
            author=MEMBER.id,
            text="hello",
            sent_at=NOON,
            mentions_bot=True,
        )
        space = Space(Platform.SLACK, team)
        here = Location(space=space, kind=Conversation.CHANNEL, channel="C40", readers=PUBLIC)
        with database.transaction() as tx:
            return admit(tx, Envelope(message, here, MEMBER), Content(message), queue_depth=9)

    file = """
        tenant = "example"
        spaces = ["slack:T1", "slack:T2"]
        admin_space = "slack:T1"
        profiles.support.persona = "You help."
        bindings = [
            { place = "slack:T1/C40", profile = "support" },
            { place = "slack:T2/C40", profile = "support" },
        ]
    """
    apply(database, parse_tenant_file(file))

    one, two = arrives("T1"), arrives("T2")

    assert one.session != two.session
    assert one.decision.scope.compartment.id != two.decision.scope.compartment.id
    assert one.decision.scope.person != two.decision.scope.person
    assert arrives("T1") is None
