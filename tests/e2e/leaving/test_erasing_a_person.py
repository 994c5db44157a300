"""A person's words leave the compartments that they shared, with what was made from them."""

import pytest

from bulkhead.gateway.db.handle import CompartmentKey
from bulkhead.gateway.db.tables.compartment import runs
from bulkhead.gateway.features.files.tables import files
from bulkhead.gateway.operations.erasure import noted_rows
from tests.databases import on_postgres_too
from tests.e2e.commands.steps import submit_form
from tests.e2e.console.stocking import named, opened
from tests.e2e.console.thumbs import thumb
from tests.e2e.leaving.steps import confirm, confirmed, erase_from_the_shell, question, still_stored
from tests.e2e.memory.steps import offers, press, remember, suggesting
from tests.e2e.sharing.steps import FRIDAY, by_persona, profiles, share, text_of, update
from tests.e2e.tools.steps import requests
from tests.rig import tool_call

slack_only = pytest.mark.only("slack")


@on_postgres_too
@slack_only
async def test_their_words_go_and_other_peoples_stay(world, member):
    other, channel = world.person(), await world.channel()
    before = await world.ask(other, await world.chat.open_thread(channel, user=other), "platypus")
    thread = await world.chat.open_thread(channel, "kumquat", user=member)
    unread = await world.chat.open_thread(channel, "aardvark", user=member)
    await world.ask(member, await world.dm(member), "dugong")
    said = await world.ask(member, thread, "quokka", files={"tapir.txt": b"okapi"})
    await remember(world, member, channel, "narwhal")
    echo = await world.ask(other, thread, "Keep what they said", suggesting("It is quokka"))
    await press(world, other, offers(world)[-1], "Save")
    await world.ask(other, thread, "Keep my wombat", suggesting("A wombat"))
    await press(world, other, offers(world)[-1], "Save")
    theirs = ("kumquat", "dugong", "quokka", "tapir", "okapi", "narwhal", member.name)
    answers = (said.answer, echo.answer)
    assert still_stored(world, *theirs, *answers) == [*theirs, *answers]

    await world.command(world.admin, channel, "erase", person=f"<@{member.id}>")
    asked = question(world).text
    await confirm(world, world.admin)
    await world.chat.redeliver(said.message)
    await world.chat.edit(said.message, "quokka again")
    later = await world.ask(other, unread, "", tool_call("read_channel", in_thread=True))

    assert member.id in asked and not any(text in asked for text in theirs)
    assert not later.saw("aardvark") and later.saw("A wombat")
    assert still_stored(world, *theirs, *answers, "aardvark") == []
    assert world.stored(before.answer)
    assert (await world.ask(other, thread)).saw("Keep what they said")
    await world.ask(member, thread)


@slack_only
async def test_what_a_turn_wrote_goes_if_only_its_consult_saw_their_words(world, member):
    world.apply(profiles(lead='consults = ["expert"]', expert=""))
    room = await world.channel("lead")
    await world.ask(member, room, files={"narwhal.txt": b"Eleventy"})
    consult = tool_call("consult", profile="expert", question="What is the narwhal called?")
    write = tool_call("file_write", name="a.txt", text="Named Eleventy")
    by_persona(world, lead=[consult, write], expert=[tool_call("file_read", name="narwhal.txt")])
    await world.send(world.person("colleague"), room, "Go")
    assert world.stored("Named Eleventy")

    await erase_from_the_shell(world, person=f"{world.space}/{member.id}")

    assert not world.stored("Eleventy")


@slack_only
async def test_their_schedules_requests_and_block_texts_go(world, member):
    room = await share(world, "review = false")
    await world.ask(member, room.writer, "", update("narwhal"))
    when = {"cron": "0 9 * * MON", "timezone": "UTC"}
    await world.send(member, room.reader, "", tool_call("schedule_create", task="okapi", **when))
    await press(world, member, requests(world)[-1], "Approve")
    await world.send(member, room.reader, "", tool_call("schedule_create", task="gecko", **when))
    waiting = requests(world)[-1]
    assert len(still_stored(world, "narwhal", "okapi", "gecko")) == 3

    await confirmed(world, world.admin, room.reader, "erase", person=f"{world.space}/{member.id}")
    await press(world, world.admin, waiting, "Approve")

    assert still_stored(world, "narwhal", "okapi", "gecko") == []
    assert text_of(world) == FRIDAY


@on_postgres_too
@slack_only
async def test_somebody_elses_turn_that_has_read_them_is_stopped(world, member):
    other, channel = world.person(), await world.channel()
    thread = (await world.ask(member, channel, "quokka")).place
    with world.model.hold("repeat it") as gate:
        turn = await world.say(other, thread, "repeat it")
        await gate.reached()
        await erase_from_the_shell(world, person=f"{world.space}/{member.id}")
    await world.settled()

    assert turn.saw("quokka")
    assert [post.text for post in turn.posts] == ["Stopped."]
    assert still_stored(world, "quokka", turn.answer) == []


@slack_only
async def test_a_message_that_arrives_after_its_writer_is_erased_is_not_kept(world, member):
    channel = await world.channel()
    await world.ask(member, channel)
    await world.stop()
    late = await world.say(member, channel, "quokka")

    await erase_from_the_shell(world, person=f"{world.space}/{member.id}")
    await world.start()
    await world.chat.redeliver(late.message)
    await world.settled()

    assert not late.prompts and not world.stored("quokka")


@slack_only
async def test_words_that_no_turn_can_be_shown_cost_nobody_else_an_answer(world, member):
    other, channel = world.person(), await world.channel()
    channel.members.append(member)
    first = await world.ask(other, channel, files={"tapir.txt": b"okapi"})
    await thumb(world, member, first.answers[0], good=False)
    offer = next(post for post in world.chat.posts if "Add a comment" in post.buttons)
    await world.chat.click(member, offer, "Add a comment")
    await submit_form(world, member, text="wombat")
    read = await world.ask(other, channel, "", tool_call("file_read", name="tapir.txt"))
    assert read.saw("okapi") and world.stored("wombat")

    await erase_from_the_shell(world, person=f"{world.space}/{member.id}")

    assert still_stored(world, "wombat", read.answer) == [read.answer]


@slack_only
async def test_their_words_are_followed_through_a_row_that_a_turn_wrote(world, member, monkeypatch):
    """As for a feature whose source notes such rows. The files' table stands in for its own."""
    monkeypatch.setitem(noted_rows._TABLES, "shown_files", files)
    other, channel = world.person(), await world.channel(compartment="acme")
    said = await world.ask(member, channel, "quokka")
    await world.ask(other, said.place, "", tool_call("file_write", name="a.txt", text="Eleventy"))
    unrelated, shown = await world.ask(other, channel), await world.ask(other, channel)
    acme = named(world, "acme")
    with opened(world) as (tx, tenant):
        store = tx.compartment(CompartmentKey(tenant, acme.id))
        last = max(store.find(runs), key=lambda run: run.turn)
        noted = {"shown_files": [store.find(files).one().id]}
        store.change(runs, {"id": last.id}, report=last.report | noted)

    await erase_from_the_shell(world, person=f"{world.space}/{member.id}")

    assert still_stored(world, "Eleventy", shown.answer, unrelated.answer) == [unrelated.answer]
