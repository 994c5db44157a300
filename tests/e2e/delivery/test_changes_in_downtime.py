"""Stored copies follow the edits and deletions that no event told of."""

import pytest

from tests.e2e.delivery.support import until


@pytest.mark.parametrize("in_thread", [False, True], ids=["DM", "thread"])
async def test_copies_follow_and_the_untouched_one_stays(world, member, in_thread):
    if in_thread:
        place = await world.chat.open_thread(await world.channel())
    else:
        place = await world.dm(member)
    deleted = await world.ask(member, place, "The code name is juniper")
    edited = await world.ask(member, place, "The city is Lisbon")
    await world.ask(member, place, "The colour is ochre")
    assert world.stored("juniper") and world.stored("Lisbon")
    await world.stop()
    await world.chat.delete(deleted.message)
    await world.chat.edit(edited.message, edited.message.text.replace("Lisbon", "Porto"))

    await world.start()
    await until(lambda: not world.stored("juniper") and not world.stored("Lisbon"))

    after = await world.ask(member, place)
    assert after.saw("Porto") and after.saw("ochre") and not after.saw("juniper")
    assert len(edited.prompts) == 1
