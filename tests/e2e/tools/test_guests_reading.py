"""A Slack channel with a guest in it is read by outsiders, though it admits none."""

import pytest

from tests.e2e.tools.steps import client, press, slack_only
from tests.e2e.tools.test_approvals import asking
from tests.rig import until


@slack_only
@pytest.mark.parametrize("guest_is_known", [True, False])
async def test_staff_are_asked_in_private(world, member, tracker, guest_is_known):
    room = await client(world, "acme")
    _, request = await asking(world, member, room)
    assert request.only_for is None and request.place.home is room

    if not guest_is_known:
        world.chat.fail("conversations.members", 503, times=1000)
    await world.chat.invite(room, world.person("guest", guest=True))
    await until(lambda: not world.chat.unacked)
    turn, request = await asking(world, member, room, "T-secret")

    assert "T-secret" in request.text
    assert not any("T-secret" in post.text for post in turn.posts if not post.only_for)
    await press(world, request.only_for or member, request, "Approve")
    assert tracker.tickets("refund") == ["T-secret"]
