"""Ratings, test questions, and trying a profile's change against them."""

import pytest

from bulkhead.gateway.db.handle import CompartmentKey
from bulkhead.gateway.features.feedback.tables import ratings
from tests.databases import on_postgres_too
from tests.e2e.commands.steps import submit_form
from tests.e2e.console.stocking import named, opened
from tests.e2e.console.thumbs import thumb


def stored(world, name):
    team = named(world, name)
    with opened(world) as (tx, tenant):
        store = tx.compartment(CompartmentKey(tenant, team.id))
        return [row.is_good for row in store.run(store.select(ratings))]


@on_postgres_too
async def test_a_thumb_rates_an_answer_once_and_can_be_taken_back(world, member):
    room = await world.channel(compartment="acme")
    asked = await world.ask(member, room)
    (answer,) = asked.answers

    await thumb(world, member, asked.message, good=True)
    await thumb(world, world.person("guest", guest=True), answer, good=False)
    assert stored(world, "acme") == []

    await thumb(world, member, answer, good=True)
    await thumb(world, member, answer, good=True)
    assert stored(world, "acme") == [True] and asked.posts == [answer]

    await thumb(world, member, answer, good=False)
    await thumb(world, member, answer, good=True, withdrawn=True)
    assert stored(world, "acme") == [False]

    await thumb(world, member, answer, good=False, withdrawn=True)
    assert stored(world, "acme") == []


@on_postgres_too
async def test_a_poor_answer_becomes_a_test_for_a_change_of_its_profile(world, member):
    chat, admin = world.chat, world.admin
    room, other = await world.channel(compartment="acme"), await world.channel(compartment="globex")
    asked = await world.ask(member, room, "When do you open?")
    await thumb(world, member, asked.answers[0], good=False)
    await chat.click(member, chat.posts[-1], "Add a comment")
    assert "Thank you" in await submit_form(world, member, text="No hours given")

    assert not (await world.ask(member, room, "Any hours given?")).saw("No hours given")

    review = await world.command(admin, room, "feedback review")
    assert "When do you open?" in review and "No hours given" in review
    assert "Saved as a test" in await chat.click(admin, review, "Save as a test")
    (entry,) = world.audit(action="question.save")
    assert "No answer here" in await world.command(admin, other, "feedback review")
    assert "No test question" in await world.command(admin, other, "feedback questions")
    assert "not here" in await world.command(admin, other, "feedback remove", id=entry.trace)

    world.model.respond = lambda prompt: "At nine." if "Give hours" in prompt else "Who knows."
    change = {"profile": "support", "persona": "Give hours."}
    assert "Only a tenant admin" in await world.command(member, room, "feedback try", **change)
    trial = await world.command(admin, room, "feedback try", **change)
    overtaken = await world.command(admin, room, "feedback try", **change)
    assert "Before: Who knows." in trial and "After: At nine." in trial
    assert "Give hours" not in await world.command(admin, room, "profile show", name="support")
    assert "at version 2" in await chat.click(admin, trial, "Go live")
    assert "Give hours" in await world.command(admin, room, "profile show", name="support")
    assert "has changed since" in await chat.click(admin, overtaken, "Go live")


@pytest.mark.only("slack")
async def test_the_console_only_counts_feedback_from_a_private_place(world, console, member):
    room = await world.channel(compartment="acme")
    closed = await world.channel(kind="private", compartment="acme")
    for place, question in ((room, "<b>Open</b> question"), (closed, "Hidden question")):
        asked = await world.ask(member, place, question)
        await thumb(world, member, asked.answers[0], good=False)
    review = await world.command(world.admin, closed, "feedback review")
    await world.chat.click(world.admin, review, "Save as a test")
    (hidden,) = world.audit(action="question.save")
    admin, path = console.tenant_admin(), f"/compartments/{named(world, 'acme').id}/feedback"

    page = await admin.get(path)
    assert "Open" in page and "<b>" not in page.html and "Hidden" not in page
    assert "1 poor rating came from a private" in page and "1 question came from a private" in page
    assert "not here" in await admin.press(page, "Save as a test", id=hidden.trace)
    assert (await console.neighbour().get(path)).status == 404
    assert "not here" in await console.neighbour().send(page.form("Save as a test"))

    await admin.press(page, "Save as a test")
    trial = await admin.press(await admin.get("/profiles/support/try"), "Try", persona="Be brief.")
    assert "Open" in trial and "Hidden" not in trial
    assert "Hidden" not in await world.command(world.admin, room, "feedback questions")
