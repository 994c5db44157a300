"""The `block` verbs, the periodic review, and `walls`."""

import re
from dataclasses import replace

from bulkhead.gateway.engine.jobs.runner import run_once
from bulkhead.gateway.features.blocks.reminders import REMINDERS
from bulkhead.gateway.operations.commands import LISTED
from bulkhead.gateway.operations.tenant_file.apply import apply
from bulkhead.gateway.operations.tenant_file.model import parse_tenant_file
from tests.databases import on_postgres_too
from tests.e2e.commands.steps import shown_in_form, submit_form
from tests.e2e.sharing.steps import FRIDAY, MONDAY, share, text_of
from tests.e2e.tools.steps import OPS, client, define, press, slack_only


async def test_a_block_from_its_making_to_its_end(world, member):
    room = await world.channel(compartment="acme")

    async def block(verb, **options):
        return await world.command(world.admin, room, f"block {verb}", **options)

    async def is_given(text):
        return (await world.ask(member, await world.chat.open_thread(room))).saw(text)

    await block("create", label="Release", description="When we ship", text=FRIDAY)
    assert not await is_given(FRIDAY)
    await block("attach", label="release")
    assert await is_given(FRIDAY) and "When we ship" in await block("list")

    await block("edit", label="release")
    assert shown_in_form(world) == {"text": FRIDAY}
    await block("edit", label="release", text=MONDAY)
    late = await submit_form(world, world.admin, text="From the old text")
    assert "not saved" in late and "From the old text" in late and await is_given(MONDAY)
    assert "limit is 5" in await block("edit", label="release", limit="5")

    await block("revert", label="release", version="1")
    assert "version 3" in await block("show", label="release") and await is_given(FRIDAY)
    await block("detach", label="release")
    assert not await is_given(FRIDAY)
    await press(world, world.admin, await block("delete", label="release"), "Confirm")
    assert "no block yet" in await block("list")


@slack_only
async def test_only_this_tenants_admins_reach_its_blocks(world, member):
    block = await share(world)
    other = 'tenant = "other"\nspaces = ["slack:T0002"]\nblocks.theirs.text = "Not ours"'
    apply(world.db, parse_tenant_file(other))
    assert "no block `theirs`" in await world.command(
        world.admin, block.reader, "block show theirs"
    )

    for spec in [spec for spec in LISTED if spec.verb.startswith("block ")]:
        needed = {option.name: "release" for option in spec.options if option.required}
        reply = await world.command(member, block.reader, spec.verb, **needed)
        assert "Only a tenant admin" in reply
    assert "Only an admin" in await world.command(member, block.reader, "walls")
    assert "one writer" in await world.command(
        world.admin, block.reader, "block attach release role=writer"
    )
    assert "before the holders" in await world.command(
        world.admin, block.reader, "block attach release acme role=writer"
    )


@slack_only
async def test_a_private_block_is_shared_only_with_the_text_that_was_shown(world, member):
    block = await share(world)
    world.apply("blocks.release.readers = []")
    question = await world.command(world.admin, block.writer, "block promote release acme")
    assert FRIDAY in question and "answered in `acme`" in question
    typed = question.posts[0].buttons["Confirm"]["value"]
    assert "no longer open" in await world.command(world.admin, block.writer, typed)

    await world.command(world.admin, block.writer, "block edit release", text=MONDAY)
    assert MONDAY in await press(world, world.admin, question, "Confirm")
    assert not (await world.ask(member, block.reader)).saw(MONDAY)

    again = await world.command(world.admin, block.reader, "block attach release")
    await press(world, world.admin, again, "Confirm")
    assert (await world.ask(member, block.reader)).saw(MONDAY)


@slack_only
async def test_a_memory_is_promoted_from_where_it_can_be_read(world, member):
    private = await world.channel(kind="private", compartment="internal")
    public, acme = (
        await world.channel(compartment="internal"),
        await world.channel(compartment="acme"),
    )
    memory = re.search(r"`(\w+)`", await world.command(member, private, "remember", text=FRIDAY))[1]
    promoting = f"block promote {memory} label=release acme"

    assert "no such memory" in await world.command(world.admin, public, promoting)
    question = await world.command(world.admin, private, promoting)
    assert FRIDAY in question and "`internal`" in question and "`acme`" in question
    assert "no block yet" in await world.command(world.admin, private, "block list")
    await press(world, world.admin, question, "Confirm")

    assert (await world.ask(member, acme)).saw(FRIDAY)
    assert FRIDAY not in await world.command(member, private, "memory list")


@slack_only
async def test_a_preview_asks_each_holder_twice_and_keeps_nothing(world, member):
    block = await share(world)
    await world.command(member, block.reader, "remember", text="A private memory of the release")
    world.model.respond = lambda prompt: "Monday." if MONDAY in prompt else "Friday."

    shown = await world.command(
        world.admin,
        block.reader,
        "block preview",
        label="release",
        question="Which release day?",
        text=MONDAY,
    )

    assert "acme/support" in shown and "internal/legal" in shown
    assert shown.count("Before: Friday.") == shown.count("After: Monday.") == 2
    assert not world.model.saw("private memory") and not world.model.last.tools
    assert text_of(world) == FRIDAY and not (
        world.stored("Monday") or world.stored("Which release")
    )


@on_postgres_too
async def test_the_review_tells_an_admin_once_and_nobody_else(world, member):
    block = await share(world, 'example = "Owner: a name"')
    world.apply(head=f'admins = ["{world.space}/{world.admin.id}"]')
    await world.ask(member, block.reader)
    before, runtime = len(world.chat.posts), world.gateway.runtime

    await run_once(
        REMINDERS, replace(runtime, adapters={}), None
    )  # With no platform, it reaches nobody.
    for _ in range(2):
        await world.gateway.run_job(REMINDERS)

    (told,) = world.chat.posts[before:]
    assert told.place is world.chat.dm_channel(world.admin) and "off its format" in told.text
    assert "off its format" in await world.command(world.admin, block.reader, "block review")


async def test_walls_lists_each_opening_with_its_maker_and_no_neighbours(world, tracker):
    define(world, tracker, profile=f'{OPS}consults = ["legal"]')
    block, ops = await share(world), await client(world, "acme")
    alone = await world.channel(compartment="globex")

    ours = await world.command(world.admin, block.reader, "walls")
    theirs = await world.command(world.admin, alone, "walls")

    assert ours.count(f"Bound by `{world.space}/{world.admin.id}` on 20") == 2
    assert ops.id in ours or ops.name in ours
    assert "`release` is read by every profile" in ours and "`internal/legal` (writes it)" in ours
    assert "`TRACKER_TOKEN` goes to tool server `tracker`. Set by `operator`" in ours
    assert "`ops` may consult `legal`. Arranged by `operator`" in ours
    assert theirs.count(": none") == 3 and "acme" not in theirs
