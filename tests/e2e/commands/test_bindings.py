"""`bind`, `unbind`, `inherit`, `pause`, `resume` and `routes`, as a tenant admin uses them."""

from bulkhead.gateway.contracts import paging
from bulkhead.routing.decisions import Reason
from tests.e2e.commands.steps import set_up
from tests.e2e.routing.steps import about, discord_only, refused, slack_only
from tests.e2e.world import LEGAL, SUPPORT
from tests.rig import Permission


@discord_only
async def test_a_binding_through_its_life(world, member):
    channel = await world.channel(None)

    async def run(verb, **options):
        return await world.command(world.admin, channel, verb, **options)

    made = await run("bind", profile="support", compartment="acme")
    assert "I made compartment `acme`" in made and "admits members" in made
    await world.command(member, channel, "remember", text="The code name is juniper")
    assert "I made" not in await run("bind", profile="legal", respond="mention")
    assert "profile `legal`, compartment `acme`, responds to `mention`" in await run("routes")

    assert "until `resume`" in await run("pause")
    assert refused(await world.send(member, channel), Reason.PAUSED)
    assert "What applies: profile `legal`" in await run("resume")
    assert (await world.ask(member, channel)).saw("juniper")

    assert "Closed" in await run("unbind")
    assert "is closed" in await run("resume")
    assert "`compartment=acme`" in await run("bind", profile="legal")
    assert not (await world.ask(member, channel)).saw("juniper")
    assert "shares" not in await run("bind", profile="legal", compartment="acme")
    assert (await world.ask(member, channel)).saw("juniper")

    second = await about(world, "here", "bind", profile="legal", compartment="acme")
    assert "shares that compartment with 1 other place" in second


async def test_inherit_asks_before_it_joins_a_compartment(world, member):
    await about(world, "space", "bind", profile="support", compartment="everyone")
    channel = await world.channel("legal", compartment="acme")
    await world.command(member, channel, "remember", text="The code name is juniper")

    question = await world.command(world.admin, channel, "inherit")
    assert "would share what is known in `everyone`" in question
    assert (await world.ask(member, channel)).saw(LEGAL)

    assert "stays in `acme`" in await world.chat.click(world.admin, question, "Inherit")
    inherited = await world.ask(member, channel)
    assert inherited.saw(SUPPORT) and not inherited.saw("juniper")


@slack_only
async def test_a_thread_takes_its_own_profile_or_its_own_compartment(world, member):
    channel = await world.channel(compartment="acme")
    await world.command(member, channel, "remember", text="The code name is juniper")
    thread = await world.chat.open_thread(channel)

    await world.command(world.admin, thread, "bind", profile="legal")
    following = await world.ask(member, thread)
    assert following.saw(LEGAL) and following.saw("juniper")

    await world.command(world.admin, thread, "bind compartment=dispute")
    assert not (await world.ask(member, thread)).saw("juniper")
    assert (await world.ask(member, channel)).saw(SUPPORT)

    assert "until `resume channel`" in await world.command(world.admin, thread, "pause channel")
    assert refused(await world.send(member, thread), Reason.PAUSED)


@slack_only
async def test_closing_dms_keeps_each_persons_compartment(world, member):
    dm = await world.dm(member)
    await world.command(member, dm, "remember", text="The code name is juniper")

    await about(world, "dms", "unbind")
    assert refused(await world.send(member, dm), Reason.CLOSED)
    assert "cannot change" in await about(world, "dms", "bind", profile="legal", compartment="all")
    await about(world, "dms", "bind", profile="legal")

    assert (await world.ask(member, dm)).saw("juniper")


@slack_only
async def test_bind_says_how_to_invite_the_bot(world, member):
    chat, before = world.chat, set_up(world)
    public = chat.add_channel("deals", joined=False)
    private = chat.add_channel("board", "private", joined=False)

    for channel in (public, private):
        reply = await world.command(world.admin, channel, "bind", profile="support")
        assert "Nothing was bound" in reply and "/invite" in reply
    assert set_up(world) == before

    await chat.invite(private)
    assert "Bound" in await about(world, private, "bind", profile="support")
    await world.ask(member, private)


@discord_only
async def test_bind_names_the_permission_that_the_bot_lacks(world, member):
    chat, before = world.chat, set_up(world)
    hidden, read_only = chat.add_channel("board", joined=False), chat.add_channel("news")
    chat.overwrite(read_only, chat.everyone, deny=Permission.SEND_MESSAGES)

    for channel, lacking in [(hidden, "View Channel"), (read_only, "Send Messages")]:
        reply = await world.command(world.admin, channel, "bind", profile="support")
        assert "Nothing was bound" in reply and lacking in reply
    assert set_up(world) == before

    chat.overwrite(read_only, chat.bot_role, allow=Permission.SEND_MESSAGES)
    assert "Bound" in await about(world, chat.mention(read_only), "bind", profile="support")
    await world.ask(member, read_only)


@slack_only
async def test_a_long_list_of_routes_comes_in_pages(world, monkeypatch):
    monkeypatch.setattr(paging, "_CHARACTERS", 300)
    places = [f"C{number:09d}" for number in range(5000, 5006)]
    entries = [f'{{ place = "{world.space}/{place}", profile = "support" }}' for place in places]
    world.apply(f"bindings = [{', '.join(entries)}]")

    first = await world.chat.slash(world.admin, world.chat.general, "bulkhead routes")
    await world.chat.click(world.admin, first, "Next page")

    assert "page 1 of 2" in first and places[-1] not in first
    assert all(world.chat.saw(place) for place in places)
    assert "1 to 2" in await world.command(world.admin, world.chat.general, "routes 3")


@slack_only
async def test_what_cannot_apply_to_a_place_is_refused_and_changes_nothing(world):
    channel = await world.channel()
    await world.command(world.admin, channel, "unbind")
    before = set_up(world)

    assert "nothing to pause" in await world.command(world.admin, channel, "pause")
    assert "is for Discord" in await world.command(world.admin, channel, "bind support threads=on")
    assert set_up(world) == before
