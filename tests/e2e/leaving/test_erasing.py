"""Erasing a compartment or a tenant leaves nothing, and the platform brings nothing back."""

import pytest
from structlog.testing import capture_logs

from tests.databases import on_postgres_too
from tests.e2e.leaving.steps import confirm, confirmed, erase_from_the_shell, still_stored
from tests.e2e.memory.steps import remember, suggesting
from tests.e2e.sharing.steps import FRIDAY, share, text_of, update
from tests.e2e.tools.steps import give
from tests.e2e.world import TENANT
from tests.rig import tool_call

slack_only = pytest.mark.only("slack")


@on_postgres_too
async def test_nothing_of_a_compartment_stays_or_comes_back(world, member):
    leaving = await world.channel(compartment="walrus")
    staying = await world.channel(compartment="neighbour")
    thread = await world.chat.open_thread(leaving, "kumquat", user=member)
    files = {"tapir.txt": b"okapi"}
    turn = await world.ask(member, thread, "quokka", suggesting("gecko"), files=files)
    await remember(world, member, leaving, "narwhal")
    await remember(world, member, staying, "platypus")
    give(world, "walrus", "TOKEN", "sealed")
    traces = ("walrus", "kumquat", "quokka", "gecko", "tapir", "okapi", "narwhal", turn.answer)
    assert still_stored(world, *traces) == list(traces)

    await confirmed(world, world.admin, staying, "erase", "1 compartment", compartment="Walrus")
    await world.chat.redeliver(turn.message)
    await world.chat.edit(turn.message, "quokka again")
    refused = await world.send(member, thread)
    await world.restart()
    await world.command(world.admin, leaving, "bind", profile="support")
    afresh = await world.ask(member, thread, "", tool_call("read_channel", in_thread=True))

    assert len(turn.answers) == 1 and not refused.prompts
    assert not (afresh.saw("kumquat") or afresh.saw("quokka"))
    assert still_stored(world, *traces) == []
    assert (await world.ask(member, staying)).saw("platypus")


@slack_only
async def test_a_turn_under_way_ends_quietly(world, member):
    channel = await world.channel(compartment="walrus")
    with capture_logs() as logs:
        with world.model.hold("quokka") as gate:
            turn = await world.say(member, channel, "quokka")
            await gate.reached()
            await erase_from_the_shell(world, compartment="walrus")
        await world.settled()

    assert turn.prompts and not turn.posts
    assert still_stored(world, "quokka", turn.answer) == []
    assert [line for line in logs if line["log_level"] == "error"] == []


@slack_only
async def test_what_its_assistant_wrote_leaves_shared_blocks_and_its_own_blocks_go(world, member):
    room = await share(world, "review = false")
    world.apply('blocks.okapi = { text = "narwhal", readers = ["internal"] }')
    await world.ask(member, room.writer, "", update("quokka"))
    assert text_of(world) == "quokka"

    asked = await world.command(world.admin, room.reader, "erase", compartment="internal")
    await confirm(world, world.admin)

    assert "okapi" in asked and "release" not in asked
    assert still_stored(world, "quokka", "okapi", "narwhal") == []
    assert (await world.ask(member, room.reader)).saw(FRIDAY)


@pytest.mark.only("discord")
async def test_a_person_erases_their_own_compartment_and_nobody_elses(world, member):
    other, channel = world.person(), await world.channel(compartment="team")
    mine, theirs = await world.dm(member), await world.dm(other)
    await world.ask(member, mine, "quokka")
    await world.ask(other, theirs, "platypus")
    await world.ask(member, channel, "narwhal")

    for target in ({"compartment": "team"}, {"compartment": "absent"}, {"tenant": TENANT}):
        assert "Only a tenant admin" in await world.command(member, mine, "erase", **target)
    assert "in your DM" in await world.command(member, channel, "erase")
    await confirmed(world, member, mine, "erase")
    closed = await world.send(member, mine, "gecko")
    await world.command(member, mine, "reopen")
    afresh = await world.ask(member, mine, "", tool_call("read_channel"))

    assert not closed.prompts and "reopen" in closed.posts[0].text
    assert not afresh.saw("quokka")
    assert still_stored(world, "quokka", "gecko", "platypus", "narwhal") == ["platypus", "narwhal"]
    await confirmed(world, member, mine, "erase", "a moment ago")


@slack_only
async def test_a_tenant_enrolled_again_reads_nothing_from_before(world, member):
    channel = await world.channel(compartment="walrus")
    thread = await world.chat.open_thread(channel, "kumquat", user=member)
    await world.ask(member, await world.dm(member), "quokka")

    assert "This is tenant" in await world.command(world.admin, channel, "erase tenant=other")
    await confirmed(world, world.admin, channel, f"erase tenant={TENANT}", "2 compartments")
    assert still_stored(world, "walrus", "quokka", "You answer support") == []

    world.apply('profiles.support.persona = "Another."', force=True)
    await world.command(world.admin, channel, "bind", profile="support")
    await world.chat.say(member, thread, "platypus", mention=False)
    afresh = await world.ask(member, thread)

    assert afresh.saw("platypus") and not afresh.saw("kumquat")


@slack_only
async def test_it_says_so_when_there_is_not_one_thing_to_erase_or_reopen(world, member):
    dm = await world.dm(member)
    both = f"erase compartment=acme tenant={TENANT}"

    assert "nothing to erase" in await world.command(member, dm, "erase")
    assert "nothing to reopen" in await world.command(member, dm, "reopen")
    assert "Name one thing to erase" in await world.command(world.admin, world.chat.general, both)
