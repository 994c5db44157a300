"""Templates, `onboard`, and a wide binding that names a template."""

import pytest

from bulkhead.gateway.base.toml_file import BadFile
from bulkhead.gateway.operations.tenant_file.apply import apply
from bulkhead.gateway.operations.tenant_file.dump import dump
from bulkhead.gateway.operations.tenant_file.model import parse_tenant_file
from tests.databases import on_postgres_too
from tests.e2e.commands.steps import submit_form
from tests.e2e.world import LEGAL, TENANT

TEMPLATE = """
    blocks.notice.text = "Closed on Monday."

    [templates.client]
    profile = "legal"
    admit = "guests"
    blocks = ["notice"]
    instructions = "Answer in German."
    caps = { tokens = 900000 }
    retention_days = 30
    schedules = [{ task = "Post the open tickets.", cron = "0 9 * * 1" }]
"""
TRACKER = """
    profiles.legal.tools = { tracker_lookup = "allow" }
    [tool_servers.tracker]
    url = "http://127.0.0.1:9/mcp"
    headers = { Authorization = "Bearer ${secret:TRACKER_TOKEN}" }
"""


async def onboard(world, channel, name="acme", user=None):
    return await world.command(user or world.admin, channel, "onboard", name=name)


async def bind(world, channel, typed):
    return await world.chat.slash(world.admin, channel, f"bulkhead bind {typed}")


async def test_a_client_gets_all_of_its_template(world, member, tmp_path):
    (handbook := tmp_path / "handbook").mkdir()
    world.apply(f'{TEMPLATE}knowledge = ["handbook"]\n[knowledge.handbook]\nfolder = "{handbook}"')
    channel, other = await world.channel(None), await world.channel()
    assert "Only a tenant admin" in await onboard(world, channel, user=member)

    assert "nothing more" in await onboard(world, channel)

    asked = await world.ask(world.person(guest=True), channel)
    assert asked.saw(LEGAL) and asked.saw("Closed on Monday.") and asked.saw("Answer in German.")
    assert "open tickets" in await world.command(world.admin, channel, "schedule list")
    assert "`handbook` is read here" in await world.command(world.admin, channel, "walls")
    assert "900,000" in await world.command(world.admin, channel, "usage")
    retention = await world.command(world.admin, channel, "compartment retain", compartment="acme")
    assert "30 days" in retention
    assert not (await world.ask(member, other)).saw("Closed on Monday.")
    with world.db.transaction(read_only=True) as tx:
        written, _ = dump(tx, tx.tenants.named(TENANT))
    assert "[templates.client]" in written
    assert apply(world.db, parse_tenant_file(written)) == []


@pytest.mark.only("slack")
async def test_it_is_all_or_nothing_and_a_taken_name_is_refused(world, member):
    world.apply(TEMPLATE)
    bound, channel = await world.channel(compartment="acme"), await world.channel(None)
    assert "already a compartment" in await onboard(world, channel, "Acme")
    assert "has a binding already" in await onboard(world, bound, "globex")

    world.apply("blocks.notice.removed = true")

    assert "no block `notice`" in await onboard(world, channel, "globex")
    assert "globex" not in await world.command(world.admin, channel, "compartment list")
    assert not (await world.send(member, channel)).prompts
    with pytest.raises(BadFile, match=r"templates\.other: .*need a staff place"):
        world.apply('templates.other = { profile = "legal", review = true }')


async def test_a_template_is_made_in_chat_and_a_missing_secret_has_a_button(world):
    world.apply(TRACKER)
    channel, back = await world.channel(None), await world.channel(None, "private")

    async def set_template(**fields):
        return await world.command(world.admin, channel, "template set", name="client", **fields)

    assert "needs a `profile`" in await set_template(admit="guests")
    assert "caps.dollars" in await set_template(profile="legal", caps="dollars=-1")
    staff_place = world.chat.mention(back)
    await set_template(profile="legal", caps="dollars=50", staff_place=staff_place, review="on")
    reply = await onboard(world, channel)

    assert "$50" in reply and "`review`" in reply
    await world.chat.click(world.admin, reply, "Set TRACKER_TOKEN")
    assert "Kept `TRACKER_TOKEN`" in await submit_form(world, world.admin, value="t0ps3cret-value")


@on_postgres_too
@pytest.mark.only("slack")
async def test_a_wide_binding_sets_up_each_channel_or_pauses_it(world, member):
    world.apply(TEMPLATE)
    first, second = await world.channel(None), await world.channel(None)
    assert "use `onboard`" in await bind(world, first, "template=client")
    await bind(world, first, "place=space template=client")

    asked = await world.ask(member, first)

    assert asked.saw(LEGAL) and asked.saw("Closed on Monday.") and asked.saw("Answer in German.")
    assert "open tickets" in await world.command(world.admin, first, "schedule list")
    assert "names it" in await world.command(world.admin, first, "template remove", name="client")
    world.apply("blocks.notice.removed = true")
    refused = await world.send(member, second)
    assert not refused.prompts and "paused" in refused.posts[0].text


@on_postgres_too
@pytest.mark.only("slack")
async def test_what_a_template_gave_outlasts_a_file_until_that_lists_it(world, tmp_path):
    (handbook := tmp_path / "handbook").mkdir()
    world.apply(f'{TEMPLATE}knowledge = ["handbook"]\n[knowledge.handbook]\nfolder = "{handbook}"')
    channel, guest = await world.channel(None), world.person(guest=True)
    await world.channel(compartment="globex")
    await onboard(world, channel)

    async def held_after_listing(names):
        world.apply(f"""
            blocks.notice = {{ readers = {names}, outsiders = {names} }}
            knowledge.handbook.readers = {names}
        """)
        walls = await world.command(world.admin, channel, "walls")
        asked = await world.ask(guest, await world.chat.open_thread(channel))
        return asked.saw("Closed on Monday."), "`handbook` is read here" in walls

    assert await held_after_listing(["globex"]) == (True, True)
    assert await held_after_listing(["globex", "acme"]) == (True, True)
    assert await held_after_listing(["globex"]) == (False, False)
