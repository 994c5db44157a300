"""A compartment's own instructions, name and picture."""

import pytest

from tests.e2e.world import SUPPORT

PICTURE = "https://acme.example/helper.png"


async def voice(world, user, place, **options):
    return await world.command(user, place, "compartment voice", compartment="acme", **options)


async def test_a_voice_is_its_compartments_alone(world, member, platform):
    acme, globex = await world.channel(compartment="acme"), await world.channel()
    assert "Only an admin" in await voice(world, member, acme, instructions="Be rude.")

    await voice(
        world, world.admin, acme, display_name="Helper", picture=PICTURE, instructions="In German."
    )

    ours, theirs = await world.ask(member, acme), await world.ask(member, globex)
    assert ours.saw(SUPPORT) and ours.saw("In German.") and ours.saw("Helper")
    assert not (theirs.saw("In German.") or theirs.saw("Helper"))
    if platform == "slack":
        named, plain = (call.args for call in world.chat.called("chat.postMessage"))
        assert (named["username"], named["icon_url"]) == ("Helper", PICTURE)
        assert "username" not in plain
    else:
        assert ours.answers[0].text.startswith("**Helper**")
        assert theirs.answers[0].text == theirs.answer


@pytest.mark.only("slack")
async def test_bad_input_changes_nothing_and_none_clears(world):
    acme = await world.channel(compartment="acme")
    await voice(world, world.admin, acme, display_name="Helper")

    refusal = await voice(world, world.admin, acme, display_name="Other", picture="helper.png")

    assert "https://" in refusal
    assert "Helper" in await voice(world, world.admin, acme)
    assert "Helper" not in await voice(world, world.admin, acme, display_name="none")
