"""What `whoami` and `why` say about readers, refusals and steps."""

from bulkhead.gateway.services.resolution.words import REFUSALS
from bulkhead.routing.decisions import Reason
from tests.e2e.routing.steps import slack_only
from tests.rig import tool_call

pytestmark = slack_only


async def test_whoami_says_who_else_can_read(world, member):
    private = await world.channel(kind="private")
    with_guests, guest = await world.channel(admit="guests"), world.person(guest=True)

    in_private = await world.command(member, private, "whoami")
    to_staff = await world.command(member, with_guests, "whoami")
    to_guest = await world.command(guest, with_guests, "whoami")

    assert "used only here" in in_private and "not staff can read" not in in_private
    assert "not staff can read" in to_staff and "used only here" not in to_staff
    assert "a guest here" in to_guest and "not staff can read" not in to_guest


async def test_why_recalls_the_callers_own_refusal_after_the_place_is_bound(world, member):
    channel = await world.channel(None)
    for user in (member, world.admin):
        await world.send(user, channel)
    unbound = await world.command(world.admin, channel, "whoami")
    assert "tenant admin" in unbound and "The binding is at" not in unbound
    await world.command(world.admin, channel, "bind", profile="support")

    to_member = await world.command(member, channel, "why")
    to_admin = await world.command(world.admin, channel, "why")

    assert f"unanswered: “{REFUSALS[Reason.UNBOUND]}”" in to_member
    assert f"was refused ({Reason.UNBOUND}), and will not be answered" in to_admin
    assert "unanswered" not in await world.command(world.person(), channel, "why")


async def test_why_shows_a_guest_the_tools_and_only_staff_the_spend(world, member):
    channel, guest = await world.channel(admit="guests"), world.person(guest=True)
    asked = await world.ask(guest, channel, "hello", tool_call("memory_search", query="pumps"))

    to_guest = await world.command(guest, asked.place, "why")
    to_staff = await world.command(member, asked.place, "why")

    assert "Spend" in to_staff and world.model.name in to_staff
    assert "memory_search" in to_guest
    assert "Spend" not in to_guest and world.model.name not in to_guest

    await world.ask(guest, asked.place)
    assert "Steps" not in await world.command(guest, asked.place, "why")
