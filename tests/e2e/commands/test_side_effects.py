"""A command does what it says, and no more."""

import pytest

from bulkhead.gateway.operations.tenant_file.apply import apply
from bulkhead.gateway.operations.tenant_file.model import parse_tenant_file
from tests.e2e.commands.steps import submit_form
from tests.e2e.sharing.steps import FRIDAY, share
from tests.e2e.world import TENANT

pytestmark = pytest.mark.only("slack")


def admin_in(world, place):
    return lambda verb, **options: world.command(world.admin, place, verb, **options)


async def test_bind_leaves_a_paused_place_paused(world, member):
    room = await world.channel()
    run = admin_in(world, room)
    await run("pause")

    assert "`resume` lifts" in await run("bind", profile="legal")

    assert not (await world.send(member, room)).prompts
    await run("resume")
    assert (await world.ask(member, room)).saw("You read contracts.")


async def test_inherit_leaves_a_paused_place_paused(world, member):
    room = await world.channel("legal")
    run = admin_in(world, room)
    await run("bind support place=space")
    await run("pause")

    assert "I removed the binding" in await run("inherit")

    assert not (await world.send(member, room)).prompts
    assert "no binding to remove" in await run("inherit")
    await run("resume")
    assert not (await world.ask(member, room)).saw("You read contracts.")


async def test_inherit_asks_first_when_there_is_nothing_to_inherit(world, member):
    room = await world.channel(compartment="acme")

    question = await admin_in(world, room)("inherit")

    assert "nothing to inherit" in question and "`acme`" in question
    await world.ask(member, room)
    assert "I removed the binding" in await world.chat.click(world.admin, question, "Inherit")
    assert not (await world.send(member, room)).prompts


async def test_detach_takes_only_the_holder_that_it_names(world, member):
    rooms = await share(world)
    run = admin_in(world, rooms.writer)
    await run("block attach", label="release", holders="internal")

    reply = await run("block detach", label="release", holders="internal")

    assert "still held there by `internal/legal`" in reply
    assert (await world.ask(member, rooms.writer)).saw(FRIDAY)
    assert "is attached to `internal/legal`" in await run("block detach", label="release")
    await run("block detach", label="release", holders="internal/legal")
    assert not (await world.ask(member, rooms.writer)).saw(FRIDAY)


async def test_attach_says_what_became_of_the_writer(world):
    run = admin_in(world, (await share(world)).writer)

    assert "`internal/legal` still writes it" in await run("block attach release internal/legal")
    assert "no longer writes it" in await run("block attach release role=reader internal/legal")


async def test_offboarding_lists_the_blocks_that_its_erasure_deletes(world):
    spaces = f'spaces = ["{world.space}", "slack:T0002"]\nadmin_space = "{world.space}"'
    apply(world.db, parse_tenant_file(f'tenant = "{TENANT}"\n{spaces}'))
    run = admin_in(world, await world.channel(compartment="ours"))
    world.apply("""
        bindings = [
            { place = "slack:T0002/C0001", profile = "legal", compartment = "acme" },
            { place = "slack:T0002/C0002", profile = "legal", compartment = "globex" },
        ]
        blocks.own = { text = "1", readers = ["acme"] }
        blocks.pair = { text = "2", readers = ["acme", "globex"] }
        blocks.common = { text = "3", readers = ["acme", "ours"] }
    """)

    kept = await run("compartment offboard", compartment="acme")
    one = await run("compartment offboard", compartment="acme", data="erase")
    both = await run("space offboard", space="slack:T0002", data="erase")

    assert "`own`" not in kept
    assert "`own`" in one and "`pair`" not in one
    assert "`own`, `pair`" in both and "`common`" not in both
    await world.chat.click(world.admin, both, "Confirm")
    left = await run("block list")
    assert "1 block" in left and "`common`" in left


async def test_a_personas_form_does_not_overwrite_newer_work(world, member):
    room = await world.channel()
    run = admin_in(world, room)
    await run("profile edit", name="support")
    world.apply('[profiles.support]\npersona = "You are newer."')

    refused = await submit_form(world, world.admin, persona="You are stale.")

    assert "not saved" in refused and "You are newer." in refused and "You are stale." in refused
    assert (await world.ask(member, room)).saw("You are newer.")


async def test_going_back_to_a_profiles_version_gives_no_tool_back(world, member):
    room = await world.channel()
    run = admin_in(world, room)
    first = 'persona = "You are first."\nmodel = "openai-chat:gone"'
    world.apply(f'[profiles.support]\n{first}\ntools = {{ read_channel = "allow" }}')
    world.apply('[profiles.support]\npersona = "You are second."\nmodel = ""\ntools = {}')
    history = await run("profile history", name="support")
    assert "version 2" in history and "You are first." in history

    reply = await run("profile revert", name="support", version="2")

    assert "version 4" in reply and "has not listed `openai-chat:gone`" in reply
    assert (await world.ask(member, room)).saw("You are first.")
    assert "read_channel" not in await run("profile show", name="support")
    assert "versions 1 to 4" in await run("profile revert", name="support", version="5")
    for verb in ("profile history support", "profile revert support 1"):
        assert "Only a tenant admin" in await world.command(member, room, verb)
