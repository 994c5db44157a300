"""Where a message is, and who wrote it."""

import asyncio
from dataclasses import replace

import pytest

from bulkhead.adapters.errors import LookupFailed, Rejected
from bulkhead.adapters.protocol import Post
from bulkhead.adapters.slack.cache import Cache
from bulkhead.adapters.slack.channels import read_location
from bulkhead.adapters.slack.people import read_speaker
from bulkhead.routing.envelopes import Audience, Conversation, Envelope, Readers, Standing
from bulkhead.routing.places import Space
from tests.adapters.slack.harness import (
    Recorder,
    adapter_for,
    address_of,
    handled,
    running,
    space_of,
)
from tests.rig import Slack

OURS = Space.parse("slack:T1")


@pytest.mark.parametrize(
    ("made", "kind", "readers"),
    [
        ("public", Conversation.CHANNEL, Readers(Audience.MEMBERS)),
        ("private", Conversation.CHANNEL, Readers(Audience.MEMBERS, private=True)),
        ("shared", Conversation.CHANNEL, Readers(Audience.EXTERNAL)),
        ("dm", Conversation.DM, Readers(Audience.OWNER, private=True)),
        ("group", Conversation.GROUP_DM, Readers(Audience.MEMBERS, private=True)),
    ],
)
async def test_each_kind_of_conversation(slack, adapter, ann, made, kind, readers):
    here = await adapter.locate(address_of(slack, slack.add_channel("x", made, members=[ann])))

    assert (here.space, here.kind, here.readers) == (space_of(slack), kind, readers)
    assert here.answers_in_threads is (kind is Conversation.CHANNEL)


@pytest.mark.parametrize("flag", ["is_ext_shared", "is_org_shared", "is_pending_ext_shared"])
def test_any_sharing_makes_the_audience_external(flag):
    here = read_location({"is_channel": True, flag: True}, OURS, "C1")

    assert here.readers.audience is Audience.EXTERNAL


def test_an_id_says_nothing_of_its_kind():
    assert read_location({"id": "D1"}, OURS, "D1").kind is Conversation.UNKNOWN


async def test_f3a_a_group_dm_is_one_with_or_without_its_type(slack, adapter, gateway, ann):
    group = slack.dm_channel(ann, slack.add_user("ben"))
    await slack.say(ann, group, "hello")
    await handled(slack)

    assert group.id.startswith("C")
    assert [e.payload["event"].get("channel_type") for e in slack.envelopes] == ["mpim", None]
    for message in gateway.messages:
        envelope = Envelope(message, await adapter.locate(message.address))
        assert envelope.location.kind is Conversation.GROUP_DM
        assert envelope.answer_address == address_of(slack, group)


async def test_f4b_equal_ids_in_two_workspaces_share_nothing(slack, adapter, gateway, ann):
    async with Slack(team_id="T0SECOND") as other:
        twin, elsewhere = other.add_user("twin", guest=True), Recorder()
        other.general.kind = "private"
        slack.new_ts = other.new_ts = lambda: "1700000000.000100"
        second = adapter_for(other)
        async with running(second, elsewhere):
            await slack.say(ann, slack.general, "ours", mention=False)
            await other.say(twin, other.general, "theirs", mention=False)
            await handled(slack)
            await handled(other)
            (ours,), (theirs,) = gateway.messages, elsewhere.messages

            assert (ours.address.channel, ours.id) == (theirs.address.channel, theirs.id)
            assert ours.key != theirs.key
            assert not (await adapter.locate(ours.address)).readers.private
            assert (await second.locate(theirs.address)).readers.private
            assert (await adapter.identify(space_of(slack), ann.id)).standing is Standing.MEMBER
            assert (await second.identify(space_of(other), ann.id)).standing is Standing.GUEST

    assert (await adapter.locate(theirs.address)).kind is Conversation.UNKNOWN
    assert (await adapter.identify(space_of(other), ann.id)).standing is Standing.SUSPENDED
    assert await adapter.read_after(theirs.address, "0", 10) == []
    with pytest.raises(Rejected):
        await adapter.send(theirs.address, Post(key="k", text="for them"))
    assert not slack.posts


async def test_a_channel_out_of_sight_is_unknown_until_the_bot_is_invited(slack, adapter):
    hidden = slack.add_channel("board", "private", joined=False)
    here = address_of(slack, hidden)
    assert (await adapter.locate(here)).kind is Conversation.UNKNOWN

    await slack.invite(hidden)

    assert (await adapter.locate(here)).kind is Conversation.CHANNEL


async def test_a_channel_and_its_threads_are_looked_up_once_unless_fresh(slack, adapter):
    here = address_of(slack, slack.general)
    threads = [replace(here, thread=f"1700000000.00000{n}") for n in range(5)]

    found = await asyncio.gather(*map(adapter.locate, threads))
    slack.general.name = "renamed"

    assert [location.thread for location in found] == [address.thread for address in threads]
    assert (await adapter.locate(here)).name == "general"
    assert len(slack.called("conversations.info")) == 1
    assert (await adapter.locate(here, fresh=True)).name == "renamed"
    assert (await adapter.locate(here)).name == "renamed"


async def test_a_message_from_a_newly_shared_channel_evicts_it(slack, adapter, gateway, ann):
    here = address_of(slack, slack.general)
    assert (await adapter.locate(here)).readers.audience is Audience.MEMBERS
    slack.general.kind = "shared"

    await slack.say(ann, slack.general, "hello")
    await handled(slack)

    assert (await adapter.locate(here)).readers.audience is Audience.EXTERNAL


async def test_an_answer_overtaken_by_an_eviction_is_not_kept():
    cache, answers = Cache(), iter(["stale", "current"])

    async def fetch():
        answer = next(answers)
        if answer == "stale":
            cache.forget("key")
        return answer

    assert [await cache.get("key", fetch) for _ in range(3)] == ["stale", "current", "current"]


@pytest.mark.parametrize("status", [429, 500])
async def test_a_failed_look_up_is_no_answer_and_is_not_remembered(slack, adapter, ann, status):
    here = address_of(slack, slack.general)
    slack.fail("*.info", status, times=2, retry_after=0)

    with pytest.raises(LookupFailed):
        await adapter.locate(here)
    with pytest.raises(LookupFailed):
        await adapter.identify(space_of(slack), ann.id)

    assert (await adapter.locate(here)).kind is Conversation.CHANNEL
    assert (await adapter.identify(space_of(slack), ann.id)).name == "ann"


@pytest.mark.parametrize(
    ("info", "standing", "admin"),
    [
        ({}, Standing.MEMBER, False),
        ({"is_admin": True}, Standing.MEMBER, True),
        ({"is_owner": True}, Standing.MEMBER, True),
        ({"is_restricted": True}, Standing.GUEST, False),
        ({"is_ultra_restricted": True}, Standing.GUEST, False),
        ({"team_id": "T2", "is_admin": True}, Standing.EXTERNAL, False),
        ({"is_stranger": True}, Standing.EXTERNAL, False),
        ({"team_id": "T2", "enterprise_user": {"teams": ["T2", "T1"]}}, Standing.MEMBER, False),
        ({"team_id": "T2", "enterprise_user": {"teams": ["T2"]}}, Standing.EXTERNAL, False),
        ({"deleted": True, "is_admin": True}, Standing.SUSPENDED, False),
    ],
)
def test_standing_and_rights(info, standing, admin):
    speaker = read_speaker({"team_id": "T1"} | info, OURS, "U1")

    assert (speaker.standing, speaker.is_platform_admin) == (standing, admin)


async def test_a_person_is_remembered_until_fresh_or_changed(slack, adapter, gateway, ann):
    space = space_of(slack)
    await adapter.identify(space, ann.id)

    ann.admin = True
    assert not (await adapter.identify(space, ann.id)).is_platform_admin
    assert (await adapter.identify(space, ann.id, fresh=True)).is_platform_admin

    ann.guest = True
    await slack.emit({"type": "user_change", "user": slack.wire.user(ann)})
    await handled(slack)
    assert (await adapter.identify(space, ann.id)).standing is Standing.GUEST


async def test_user_groups_are_roles(slack, adapter, gateway, ann):
    oncall = slack.add_role("oncall")
    ann.roles.append(oncall)
    assert await adapter.groups_of(space_of(slack), ann.id) == {oncall.id}

    ann.roles.clear()
    await slack.emit({"type": "subteam_members_changed", "subteam_id": oncall.id})
    await handled(slack)

    assert not await adapter.groups_of(space_of(slack), ann.id)


async def test_without_the_scope_for_groups_nobody_is_in_one(slack, adapter, ann):
    slack.fail("usergroups.list", 200, error="missing_scope")

    assert await adapter.groups_of(space_of(slack), ann.id) == set()


async def test_an_obstacle_says_how_to_mend_it(slack, adapter, ann):
    async def obstacle(channel):
        return await adapter.obstacle(address_of(slack, channel))

    assert await obstacle(slack.general) is None
    assert await obstacle(slack.dm_channel(ann)) is None
    assert "/invite" in await obstacle(slack.add_channel("open", joined=False))
    assert "/invite" in await obstacle(slack.add_channel("shut", "private", joined=False))
    slack.general.archived = True
    assert "Unarchive" in await obstacle(slack.general)
