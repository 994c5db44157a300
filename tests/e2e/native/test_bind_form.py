"""A bare `bind` opens a form with pickers."""

from tests.e2e.commands.steps import pickers_in_form, set_up, shown_in_form, submit_form
from tests.e2e.routing.steps import add_head_office, add_rival, discord_only
from tests.e2e.world import LEGAL


async def test_the_form_binds_and_next_time_shows_what_is_bound(world, member):
    channel = await world.channel(None)
    await world.channel(compartment="acme")

    await world.command(world.admin, channel, "bind")
    assert {"legal", "support"} == set(pickers_in_form(world)["profile"])
    assert "`acme` already" in await submit_form(world, world.admin, profile="legal", new="Acme")
    await world.command(world.admin, channel, "bind")
    saved = await submit_form(world, world.admin, profile="legal", new="globex", respond="all")

    assert "`globex`" in saved and (await world.ask(member, channel, mention=False)).saw(LEGAL)
    await world.command(world.admin, channel, "bind")
    shown = shown_in_form(world)
    assert (shown["profile"], shown["respond"], shown["compartment"]) == ("legal", "all", "")
    assert "`acme`" in await submit_form(world, world.admin, compartment="acme")


@discord_only
async def test_it_offers_and_takes_only_what_the_caller_may_use(world, member):
    channel = await world.channel(compartment="acme")
    add_rival(world)
    add_head_office(world)
    before = set_up(world)

    await world.command(world.admin, channel, "bind")

    offered = pickers_in_form(world)
    assert offered["profile"] == ["support"] and "acme" in offered["compartment"]
    assert not {"board", "takeover"} & set(offered["compartment"])
    assert "Only an admin" in await submit_form(world, member, respond="all")
    await submit_form(world, world.admin, profile="legal")
    assert set_up(world) == before


@discord_only
async def test_more_profiles_than_a_picker_holds_are_typed(world):
    world.apply("\n".join(f'profiles.p{number}.persona = "Hello."' for number in range(25)))

    await world.command(world.admin, await world.channel(None), "bind")

    assert "profile" not in pickers_in_form(world)
    assert "`p24`" in await submit_form(world, world.admin, profile="p24")
