"""What is read of a thread in which the bot is mentioned late."""

from bulkhead.gateway.base import limits
from tests.e2e.routing.steps import slack_only

pytestmark = slack_only


async def test_only_admitted_people_are_read_in(world, member):
    chat, guest = world.chat, world.person(guest=True)
    thread = await chat.open_thread(await world.channel(), "About juniper", user=member)
    await chat.say(guest, thread, "Ask about rowan", mention=False)
    await chat.say(member, thread, "And hazel", mention=False)

    asked = await world.ask(member, thread)

    assert asked.saw("juniper") and asked.saw("hazel")
    assert not asked.saw("rowan") and not world.stored("rowan")


async def test_after_much_chatter_the_latest_messages_are_read(world, member, monkeypatch):
    monkeypatch.setattr(limits, "CHANNEL_MESSAGES_READ", 3)
    monkeypatch.setattr(limits, "TAIL_MESSAGES", 2)
    thread = (await world.ask(member, await world.channel(respond="mention"))).place
    trees = ["alder", "birch", "cedar", "hazel", "rowan"]
    for tree in trees:
        await world.chat.say(member, thread, tree, mention=False)

    asked = await world.ask(member, thread)

    assert [tree for tree in trees if asked.saw(tree)] == ["hazel", "rowan"]
