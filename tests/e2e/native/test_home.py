"""Slack's App Home."""

import json

from tests.e2e.routing.steps import slack_only
from tests.rig import until

pytestmark = slack_only


async def home_of(world, user):
    chat, dm = world.chat, world.chat.dm_channel(user)
    chat.homes.pop(user, None)
    await chat.emit({"type": "app_home_opened", "user": user.id, "channel": dm.id, "tab": "home"})
    return json.dumps(await until(lambda: chat.homes.get(user), 30))


async def test_it_shows_a_person_their_own_places_and_memories(world, member):
    world.apply(f'bindings = [{{ place = "{world.space}/dms", profile = "support" }}]')
    guest, colleague = world.person(guest=True), world.person()
    ours, unbound = await world.channel(), await world.channel(None)
    board = await world.channel(kind="private")
    ours.members += [member, guest]
    unbound.members.append(member)
    await world.command(member, await world.dm(member), "remember", text="I like juniper")
    await world.command(member, ours, "remember", text="The lease ends in May")

    mine = await home_of(world, member)

    assert ours.id in mine and "juniper" in mine
    assert not any(text in mine for text in (unbound.id, board.id, "lease"))
    assert "juniper" not in await home_of(world, colleague)
    assert "Nowhere yet" in await home_of(world, guest)
    await world.command(world.admin, ours, "person suspend", person=member)
    suspended = await home_of(world, member)
    assert "suspended" in suspended and "juniper" not in suspended
