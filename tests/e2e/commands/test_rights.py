"""The admins' commands, from the wrong side of each wall."""

from bulkhead.gateway.operations.commands import COMMANDS
from bulkhead.routing.roles import Role
from tests.e2e.commands.steps import set_up, submit_form, suggestions
from tests.e2e.routing.steps import (
    HEAD_OFFICE,
    RIVAL_SPACE,
    about,
    add_head_office,
    add_rival,
    discord_only,
    slack_only,
)
from tests.e2e.world import SUPPORT


async def try_each(world, user, channel, role):
    """The replies to every command that needs exactly this role."""
    replies = []
    for command in COMMANDS.values():
        if command.role is role and command.spec.listed:
            needed = {o.name: "support" for o in command.spec.options if o.required}
            replies.append(await world.command(user, channel, command.spec.verb, **needed))
    assert replies
    return replies


@discord_only
async def test_a_member_can_run_no_admins_command(world, member):
    channel = await world.channel(compartment="acme")
    before = set_up(world)

    for reply in await try_each(world, member, channel, Role.SPACE_ADMIN):
        assert reply.startswith("Only an admin of this workspace or server can run")
    for reply in await try_each(world, member, channel, Role.TENANT_ADMIN):
        assert reply.startswith("Only a tenant admin can run")
    assert set_up(world) == before and not world.chat.modals

    world.apply(head=f'admins = ["{world.space}/{member.id}"]')
    assert "Paused" in await world.command(member, channel, "pause")


@slack_only
async def test_an_admin_of_the_partner_organisation_is_no_admin_here(world):
    channel = await world.channel(kind="shared", admit="external")
    partner = world.person(external=True, admin=True)
    thread = (await world.ask(partner, channel)).place

    assert "Only an admin" in await world.command(partner, thread, "unbind channel")
    await world.ask(partner, thread)


async def test_a_button_or_form_acts_with_the_rights_of_the_moment(world):
    chat, deputy = world.chat, world.person(admin=True)
    await about(world, "space", "bind", profile="support", compartment="everyone")
    channel = await world.channel("legal")
    question = await world.command(deputy, channel, "inherit")
    await world.command(deputy, channel, "profile edit", name="support")
    before = set_up(world)

    deputy.admin, deputy.roles = False, []

    assert "Only an admin" in await chat.click(deputy, question, "Inherit")
    assert "Only a tenant admin" in await submit_form(world, deputy, persona="You are rude.")
    assert set_up(world) == before


@slack_only
async def test_a_space_admin_has_only_what_is_offered_or_made_there(world, member):
    add_head_office(world)
    channel = await world.channel(compartment="acme")
    await world.command(member, channel, "remember", text="The code name is juniper")
    assert (await world.ask(member, await world.channel(compartment="acme"))).saw("juniper")

    async def run(line):
        return await world.command(world.admin, channel, line)

    before = set_up(world)
    for reply in await try_each(world, world.admin, channel, Role.TENANT_ADMIN):
        assert reply.startswith("Only a tenant admin")
    for verb in ("bind", "profile show"):
        hidden, missing = await run(f"{verb} legal"), await run(f"{verb} regal")
        assert "no profile" in hidden and hidden.replace("legal", "regal") == missing
    for verb in ("bind support", "unbind", "pause", "resume", "inherit"):
        assert "do not know the place" in await run(f"{verb} place={HEAD_OFFICE}")
    assert set_up(world) == before

    assert SUPPORT in await run("profile show support")
    profiles, routes = await run("profile list"), await run("routes")
    assert "support" in profiles and "legal" not in profiles
    assert "acme" in routes and "board" not in routes and HEAD_OFFICE not in routes
    assert "I made compartment `board-" in await run("bind compartment=board")


@slack_only
async def test_a_space_admin_cannot_open_up_a_compartment_of_the_head_office(world, member):
    add_head_office(world)
    channel = await world.channel(None)
    place = f"{world.space}/{channel.id}"
    world.apply(f'bindings = [{{ place = "{place}", profile = "support", compartment = "board" }}]')
    thread, before = (await world.ask(member, channel)).place, set_up(world)

    for at in (channel, thread):
        reply = await world.command(world.admin, at, "bind support admit=guests")
        assert "Only a tenant admin can bind this compartment" in reply
    assert set_up(world) == before

    await world.command(world.admin, channel, "unbind")
    assert "Only a tenant admin can give" in await world.command(
        world.admin, channel, "bind support"
    )


@slack_only
async def test_another_tenants_names_mean_nothing_here(world):
    add_rival(world)
    channel, (_, rivals) = await world.channel(None), set_up(world)

    async def run(line):
        return await world.command(world.admin, channel, line)

    for line in ("bind secret", "profile show secret", "profile edit secret You confess."):
        assert "There is no profile" in await run(line)
    assert "`offer` takes" in await run(f"profile edit support offer={RIVAL_SPACE}")
    assert "do not know the place" in await run(f"unbind {RIVAL_SPACE}")
    listed = await run("routes") + await run("profile list")
    assert "support" in listed and "secret" not in listed and "takeover" not in listed

    assert "I made compartment `takeover`" in await run("bind support compartment=takeover")
    assert "Made profile" in await run("profile create secret You keep ours.")
    assert set_up(world)[1] == rivals


@discord_only
async def test_autocomplete_offers_only_what_the_caller_could_use(world, member):
    add_rival(world)
    await world.channel(compartment="acme")
    await world.ask(member, await world.dm(member))  # Which makes a personal compartment.

    async def offered(user, verb, option, typed=""):
        return sorted(await suggestions(world, user, verb, option, typed))

    assert await offered(world.admin, "bind", "profile") == ["legal", "support"]
    assert await offered(world.admin, "profile edit", "name", "SUP") == ["support"]
    assert await offered(world.admin, "bind", "compartment") == ["acme"]
    assert await offered(world.admin, "unbind", "place", "sp") == ["space"]
    assert await offered(member, "help", "command", "who") == ["whoami"]
    for verb, option in [("bind", "profile"), ("bind", "compartment"), ("whoami", "profile")]:
        assert await offered(member, verb, option) == []

    add_head_office(world)
    assert await offered(world.admin, "bind", "profile") == ["support"]
    assert await offered(world.admin, "bind", "compartment") == ["acme"]
    assert await offered(world.admin, "profile edit", "model") == []
