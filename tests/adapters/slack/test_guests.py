"""Whether a channel has guests in it."""

import pytest

from bulkhead.adapters.slack import guests
from tests.adapters.slack.harness import address_of, handled


@pytest.fixture
def has_guests(slack, adapter):
    async def ask(channel):
        return (await adapter.locate(address_of(slack, channel))).has_guests

    return ask


async def test_a_guest_joins_and_leaves_and_a_member_becomes_one(slack, gateway, ann, has_guests):
    room = slack.add_channel("room", members=[ann])
    assert await has_guests(room) is False

    guest = slack.add_user("gus", guest=True)
    await slack.invite(room, guest)
    await handled(slack)
    assert await has_guests(room) is True and await has_guests(slack.general) is False

    room.members.remove(guest)
    await slack.emit({"type": "member_left_channel", "user": guest.id, "channel": room.id})
    await handled(slack)
    assert await has_guests(room) is False

    ann.guest = True
    await slack.emit({"type": "user_change", "user": slack.wire.user(ann)})
    await handled(slack)
    assert await has_guests(room) is True


async def test_a_crowd_is_listed_in_pages_and_once(slack, has_guests, monkeypatch):
    monkeypatch.setattr(guests, "_PAGE", 25)
    crowd = [slack.add_user(f"person{n}", guest=n == 69) for n in range(70)]

    assert await has_guests(slack.add_channel("all", members=crowd)) is True
    assert await has_guests(slack.add_channel("staff", members=crowd[:-1])) is False

    assert len(slack.called("users.list")) == 3 and not slack.called("users.info")


@pytest.mark.parametrize("method", ["conversations.members", "users.list"])
async def test_what_slack_does_not_say_is_unknown_and_asked_again(slack, has_guests, method):
    slack.fail(method, 503)

    assert await has_guests(slack.general) is None
    assert await has_guests(slack.general) is False
