"""What every adapter promises of places and people."""

from dataclasses import replace

import pytest

from bulkhead.adapters.errors import LookupFailed
from bulkhead.routing.envelopes import Audience, Conversation, Standing
from bulkhead.routing.places import Place, Space


def elsewhere(on):
    return Space(on.space.platform, "77")


async def test_a_thread_lies_in_its_channel_and_its_space(on):
    here = await on.adapter.locate(await on.thread("opening"))

    channel = Place.of_channel(on.space, on.channel.channel)
    assert here.kind is Conversation.CHANNEL
    assert here.chain == (
        Place.of_thread(on.space, channel.channel, here.thread),
        channel,
        Place.whole(on.space),
    )


async def test_a_dm_is_read_by_its_owner_alone(on):
    here = await on.adapter.locate(on.dm())

    assert (here.kind, here.readers.audience) == (Conversation.DM, Audience.OWNER)
    assert await on.adapter.obstacle(on.dm()) is None


@pytest.mark.parametrize("fresh", [False, True])
async def test_a_missing_channel_or_another_spaces_is_unknown(on, fresh):
    assert (await on.adapter.locate(on.channel, fresh=fresh)).kind is Conversation.CHANNEL
    assert await on.adapter.obstacle(on.channel) is None

    for address in (replace(on.channel, channel="404"), replace(on.channel, space="77")):
        assert (await on.adapter.locate(address, fresh=fresh)).kind is Conversation.UNKNOWN
        assert await on.adapter.obstacle(address)


async def test_an_admin_is_one_in_their_own_space_alone(on):
    async def who(space, user):
        speaker = await on.adapter.identify(space, user)
        return speaker.standing, speaker.is_platform_admin

    assert await who(on.space, on.admin) == (Standing.MEMBER, True)
    assert await who(on.space, on.member) == (Standing.MEMBER, False)
    assert await who(on.space, on.stranger) == (Standing.SUSPENDED, False)
    assert await who(elsewhere(on), on.admin) == (Standing.SUSPENDED, False)


async def test_only_its_own_channels_are_listed_and_no_dm(on):
    dm = on.dm()

    listed = {each.place.channel for each in await on.adapter.channels(on.space)}

    assert on.channel.channel in listed and dm.channel not in listed
    assert await on.adapter.channels(elsewhere(on)) == []


async def test_a_fresh_look_up_sees_what_no_event_told(real):
    board = real.chat.add_channel("board", "private")
    await real.heard(await real.say(real.channel, "The channel's own event came before this."))
    assert (await real.adapter.locate(real.at(board))).readers.private
    board.kind = "public"

    assert (await real.adapter.locate(real.at(board))).readers.private
    assert not (await real.adapter.locate(real.at(board), fresh=True)).readers.private


async def test_a_failed_look_up_is_no_verdict_and_is_not_remembered(real):
    real.fail_a_look_up()
    with pytest.raises(LookupFailed):
        await real.adapter.locate(real.channel, fresh=True)
    real.fail_a_look_up()
    with pytest.raises(LookupFailed):
        await real.adapter.identify(real.space, real.member)

    assert (await real.adapter.locate(real.channel)).kind is Conversation.CHANNEL
    assert (await real.adapter.identify(real.space, real.member)).standing is Standing.MEMBER
