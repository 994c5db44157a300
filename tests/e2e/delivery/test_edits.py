"""Our copy of a message follows its author's edit or deletion."""

from tests.e2e.delivery.support import outcome, slack_only, texts


async def test_an_edit_replaces_our_copy_and_starts_no_turn(world, member):
    told = await world.ask(member, await world.channel(), "The code name is juniper")
    assert world.stored("juniper")

    await world.chat.edit(told.message, told.message.text.replace("juniper", "larch"))
    await world.settled()

    assert len(told.prompts) == len(told.posts) == 1 and not world.stored("juniper")
    assert (await world.ask(member, told.place)).saw("The code name is larch")


async def test_a_deletion_removes_our_copy(world, member):
    told = await world.ask(member, await world.channel(), "The code name is juniper")
    assert (await world.ask(member, told.place)).saw("juniper")

    await world.chat.delete(told.message)
    await world.settled()

    assert len(told.posts) == 2 and not world.stored("juniper")
    assert not (await world.ask(member, told.place, "What is the code name?")).saw("juniper")


async def test_a_copy_read_from_a_threads_tail_follows_too(world, member):
    thread = await world.chat.open_thread(await world.channel())
    remark = await world.chat.say(member, thread, "The code name is juniper", mention=False)
    assert (await world.ask(member, thread)).saw("juniper")

    await world.chat.delete(remark)
    await world.settled()

    assert not world.stored("juniper")


async def test_the_edit_that_first_mentions_the_bot_starts_one_turn(world, member):
    said = await world.send(member, await world.channel(), "anyone?", mention=False)
    assert not said.prompts

    addressed = f"{world.chat.mention(world.chat.bot)} {said.message.text}"
    await world.chat.edit(said.message, addressed)
    await world.chat.edit(said.message, f"{addressed} please")

    assert await outcome(said) == [said.answer] and len(said.prompts) == 1


@slack_only
async def test_a_message_deleted_before_its_answer_gets_none(world, member):
    dm = await world.dm(member)
    with world.model.hold() as gate:
        regretted, kept = await world.say(member, dm, "juniper"), await world.say(member, dm)
        await gate.reached(1, 60)
        await world.chat.delete(regretted.message)
        await world.heard()

    assert await outcome(regretted) == [kept.answer] and not kept.saw("juniper")


@slack_only
async def test_a_message_edited_while_it_waits_is_answered_as_it_now_reads(world, member):
    dm = await world.dm(member)
    with world.model.hold():
        first, second = await world.say(member, dm), await world.say(member, dm, "juniper")
        await world.chat.edit(second.message, second.message.text.replace("juniper", "larch"))
        await world.heard()
    await world.settled()

    assert texts(first) == [first.answer, second.answer]
    assert second.saw("larch") and not second.saw("juniper")
