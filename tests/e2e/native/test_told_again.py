"""Nobody is left guessing why the bot has gone quiet, and nobody is nagged."""

from bulkhead.routing.decisions import Reason
from tests.e2e.routing.steps import ignored, refused, slack_only


@slack_only
async def test_a_refusal_is_said_again_once_its_reason_has_changed(world, member):
    channel = await world.channel(None)
    assert refused(await world.send(member, channel), Reason.UNBOUND)
    await world.command(world.admin, channel, "bind", profile="support")

    for _ in range(2):
        await world.command(world.admin, channel, "pause")
        assert refused(await world.send(member, channel), Reason.PAUSED)
        assert ignored(await world.send(member, channel))
        await world.command(world.admin, channel, "resume")
        await world.ask(member, channel)


async def test_a_thread_that_was_being_answered_is_told_once(world, member):
    channel = await world.channel()
    thread, other = [await world.chat.open_thread(channel) for _ in range(2)]

    async def follow_up(user=member, place=thread):
        return await world.send(user, place, "about juniper", mention=False)

    for stop, reason in [("pause", Reason.PAUSED)] * 2 + [("unbind", Reason.CLOSED)]:
        await world.command(world.admin, channel, "resume")
        await world.ask(member, thread)
        await world.command(world.admin, channel, stop)
        assert refused(await follow_up(), reason)
        assert ignored(await follow_up(world.admin))
    assert ignored(await follow_up(place=other))


@slack_only
async def test_where_only_mentions_were_answered_a_follow_up_stays_chatter(world, member):
    channel = await world.channel(respond="mention")
    thread = (await world.ask(member, channel)).place
    await world.command(world.admin, channel, "pause")

    assert ignored(await world.send(member, thread, mention=False))
