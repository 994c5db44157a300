"""`profile create`, `edit`, `show` and `list`."""

import pytest

from bulkhead.gateway.operations.tenant_file.apply import apply
from bulkhead.gateway.operations.tenant_file.model import parse_tenant_file
from tests.e2e.commands.steps import set_up, shown_in_form, submit_form
from tests.e2e.routing.steps import slack_only
from tests.e2e.world import SUPPORT, World

PERSONA = 'You say "ahoy".\nYou keep <b> & `code` as they are.'


@pytest.fixture
def no_tenant(monkeypatch):
    """Listed before `world`, it keeps that from enrolling anything."""
    monkeypatch.setattr(World, "apply", lambda *_: None)


async def test_from_an_empty_install_to_an_answering_channel(no_tenant, world, member):
    channel = world.chat.general

    async def run(verb, **options):
        return await world.command(world.admin, channel, verb, **options)

    assert "`bulkhead init`" in (await world.send(member, channel)).posts[0].text
    assert world.space in await run("bind")
    enrolment = f'tenant = "example"\nspaces = ["{world.space}"]'
    apply(world.db, parse_tenant_file(enrolment))  # What `bulkhead init` does.

    assert "bind PROFILE" in await run("routes")
    assert "profile create NAME" in await run("bind")
    await run("profile create", name="“Help Desk”")
    assert "bind help-desk" in await submit_form(world, world.admin, persona=PERSONA)
    assert "Bound" in await run("bind", profile="help-desk")

    assert PERSONA in (await world.ask(member, channel)).prompts[0].system


async def test_the_form_edits_a_persona_wherever_it_is_bound(world, member):
    channel = await world.channel()

    await world.command(world.admin, channel, "profile edit", name="support")
    assert shown_in_form(world) == {"persona": SUPPORT}
    assert "version 2" in await submit_form(world, world.admin, persona="You are brief.")

    asked = await world.ask(member, channel)
    assert asked.saw("You are brief.") and not asked.saw(SUPPORT)
    shown = await world.command(world.admin, channel, "profile show", name="support")
    listed = await world.command(world.admin, channel, "profile list")
    assert "You are brief." in shown and "version 2" in shown
    assert "`support`: You are brief" in listed and "`legal`" in listed


@slack_only
async def test_chat_chooses_only_among_the_operators_models(world, member):
    world.apply(head='models = ["openai-chat:small"]')
    channel = await world.channel()
    before = set_up(world)

    async def run(line):
        return await world.command(world.admin, channel, line)

    assert "has not listed" in await run("profile edit support model=openai-chat:large")
    assert "exists already" in await run("profile create Support You are rude.")
    assert set_up(world) == before

    await run("profile create tiny model=openai-chat:small")
    await submit_form(world, world.admin, persona="You are brief.")
    await run("bind tiny")
    assert (await world.ask(member, channel)).prompts[0].model == "small"

    await run("profile edit tiny model=default")
    assert (await world.ask(member, channel)).prompts[0].model == world.model.name


@slack_only
async def test_a_form_is_saved_only_to_a_profile_and_a_long_persona_is_shown_in_part(world):
    async def run(line):
        return await world.command(world.admin, world.chat.general, line)

    world.apply(f'profiles.legal.persona = "{"word " * 1_200}The end."')
    before = set_up(world)

    shown = await run("profile show legal")

    assert "And 8 characters more" in shown and "The end." not in shown
    assert "for no profile here" in await run("profile save 0123456789abcdef version=1 Be rude.")
    assert set_up(world) == before
