"""`help` begins with how to ask, and lists what this person can do on this platform."""

from tests.rig import Slack


async def test_each_is_shown_what_they_can_use(world, member):
    channel, on_slack = await world.channel(admit="guests"), isinstance(world.chat, Slack)
    world.apply(head=f'staff_roles = ["{world.chat.id}"]' if not on_slack else "")

    guests, members, admins = [
        (await world.command(user, channel, "help")).text
        for user in (world.person(guest=True), member, world.admin)
    ]

    assert all(text.strip("*").startswith("To ask me") for text in (guests, members, admins))
    assert "`stop`" in guests and "`mute`" not in guests and guests.count("\n") < 15
    assert "`mute`" in members and "`bind`" not in members and "`secret set`" not in members
    assert "`bind`" in admins and "`secret set`" in admins
    assert ("`home`" in members) == ("`/bulkhead-account show`" in members) == (not on_slack)
    assert "`secret set`" in await world.command(member, await world.dm(member), "help")
