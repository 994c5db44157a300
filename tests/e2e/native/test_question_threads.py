"""On Discord, a binding can give each question a thread."""

from bulkhead.routing.decisions import Reason
from tests.e2e.routing.steps import discord_only, refused
from tests.rig import Permission, until

pytestmark = discord_only
OPEN = "POST /channels/*/messages/*/threads"


async def test_each_question_has_its_own_thread_and_conversation(world, member):
    channel = await world.channel(threads="on")

    first = await world.ask(member, channel, "about juniper")
    second = await world.ask(member, channel, "about the lease")
    await world.chat.redeliver(first.message)
    await world.restart()
    follow_up = await world.ask(member, first.place, "and then?", mention=False)

    assert first.place is first.message.spawned and "about juniper" in first.place.name
    assert len(first.answers) == 1 and follow_up.place is first.place
    assert follow_up.saw("juniper") and not second.saw("juniper")
    await world.command(world.admin, channel, "bind", threads="off")
    assert (await world.ask(member, channel)).place is channel


async def test_a_question_that_was_deleted_in_downtime_is_forgotten(world, member):
    channel = await world.channel(threads="on")
    asked = await world.ask(member, channel, "about juniper")
    await world.ask(member, channel)

    await world.stop()
    await world.chat.delete(asked.message)
    missed = await world.say(member, channel)
    await world.start()

    await until(lambda: missed.answers and not world.stored("about juniper"), 30)


async def test_a_refusal_opens_no_thread_and_without_the_right_it_answers_inline(world, member):
    channel = await world.channel(threads="on")
    assert refused(await world.send(world.person(guest=True), channel), Reason.NOT_ADMITTED)
    assert not world.chat.called(OPEN)

    world.chat.fail(OPEN, 403)
    assert (await world.ask(member, channel)).place is channel

    world.chat.overwrite(channel, world.chat.bot, deny=Permission.SEND_MESSAGES_IN_THREADS)
    assert (await world.ask(member, channel)).place is channel
