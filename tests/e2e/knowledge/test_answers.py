"""Knowledge in chat: who adds it, where it reaches, and what an answer says of its sources."""

import pytest

from bulkhead.gateway.db.tables.compartment import runs
from bulkhead.gateway.engine.commands import services
from bulkhead.gateway.engine.jobs.tenants import TenantRound
from bulkhead.gateway.features.knowledge.answers import NOT_COVERED
from bulkhead.gateway.features.knowledge.jobs import SYNC
from tests.databases import on_postgres_too
from tests.e2e.tools.steps import results, slack_only
from tests.e2e.world import TENANT
from tests.rig import tool_call

QUESTION = "How long is the warranty on pumps?"
HANDBOOK = {
    "pumps.md": b"# Pumps\n\n## Warranty\n\nThe warranty on pumps lasts eleventy months.\n\n"
    b"## Seals\n\nReplace the gaskets yearly."
}
SEARCH = tool_call("knowledge_search", query="pump warranty")


async def add(world, user, place, files=HANDBOOK):
    """All that the bot then says."""
    before = len(world.chat.posts)
    await world.chat.say(user, place, "!knowledge add", files=files)
    await world.settled()
    return " ".join(post.text for post in world.chat.posts[before:])


async def answer(world, user, place, *steps, text=QUESTION):
    turn = await world.send(user, place, text, *steps)
    return turn, turn.posts[-1].text


def sourced(world, compartment):
    with world.db.transaction(read_only=True) as tx:
        tenant = tx.tenants.named(TENANT).id
        db = tx.handle(tenant, tx.tenant(tenant).compartments.team_named(compartment).id)
        return [row.report["has_source"] for row in db.run(db.select(runs).order_by("turn"))]


async def test_an_answer_cites_its_own_compartments_documents_alone(world, member):
    ours, theirs = (
        await world.channel(compartment="acme"),
        await world.channel(compartment="globex"),
    )
    assert "1 document added" in await add(world, member, ours)

    turn, said = await answer(world, member, ours, "Long [1] [9].")
    outside, unsourced = await answer(world, member, theirs, SEARCH, "No idea.")

    assert turn.saw("eleventy") and "Long [1]." in said and "[1] " in said and "Warranty" in said
    assert "eleventy" in await world.command(member, turn.place, "why")
    assert not outside.saw("eleventy") and "Sources" not in unsourced
    assert "eleventy" in await world.command(member, ours, "knowledge search", query="warranty")
    assert "eleventy" not in await world.command(member, theirs, "knowledge search", query="pumps")
    assert (sourced(world, "acme"), sourced(world, "globex")) == ([True], [None])


@slack_only
async def test_numbers_go_on_through_a_turns_tools(world, member):
    here = await world.channel()
    await add(world, member, here)
    reading = [tool_call("knowledge_read", passage=number) for number in (1, 50)]

    turn, said = await answer(world, member, here, *reading, "Yearly [2].", text="eleventy?")

    read, unknown = results(turn)
    assert "gaskets" not in turn.prompts[0] and "Passage [2]" in read and "gaskets" in read
    assert "no such passage" in unknown and "Seals" in said and "Warranty" not in said


@on_postgres_too
@slack_only
async def test_a_private_channels_document_and_questions_stay_there(world, member):
    private = await world.channel(kind="private", compartment="acme")
    public = await world.channel(compartment="acme")
    await add(world, member, private)
    await add(world, member, public, {"other.md": b"Valves open slowly."})

    inside, _ = await answer(world, member, private, "No idea.", text=f"Quokka: {QUESTION}")
    outside, _ = await answer(world, member, public, SEARCH, "No idea.")

    assert inside.saw("eleventy") and not outside.saw("eleventy")
    for verb, secret in (("knowledge list", "pumps.md"), ("knowledge unanswered", "Quokka")):
        assert secret in await world.command(member, private, verb)
        assert secret not in await world.command(member, public, verb)
    removing = await world.command(member, public, "knowledge remove", document="pumps.md")
    assert "no such document" in removing
    assert "look after" in await world.command(member, public, "knowledge list", compartment="acme")


@on_postgres_too
@slack_only
async def test_a_grounded_profile_shows_no_guess_and_staff_see_what_was_asked(world, member):
    world.apply('[profiles.strict]\npersona = "You cite."\ngrounded = true')
    here, guest = await world.channel("strict", admit="guests"), world.person(guest=True)
    assert "Only staff" in await add(world, guest, here)
    await add(world, member, here)

    turn, said = await answer(world, member, here, "A guess [9].", text="Tell me of valves")

    assert said == NOT_COVERED and not world.stored("A guess")
    assert "Tell me of valves" in await world.command(member, here, "knowledge unanswered")
    await world.chat.delete(turn.message)
    await world.settled()
    assert "valves" not in await world.command(member, here, "knowledge unanswered")


@slack_only
@pytest.mark.settings(file_quota_mb=0.001)
async def test_slow_work_reports_back_and_a_title_stays_text(world, member, monkeypatch):
    monkeypatch.setattr(services, "_SECONDS_BEFORE_A_REPLY", 0)
    here = await world.channel()
    files = {"<!channel> [a](b).txt": b"Pumps have a warranty.", "big.txt": b"pumps " * 500}

    told = await add(world, member, here, files)
    _, said = await answer(world, member, here, "Yes [1].")

    assert "reading 2 files" in told and "1 document added" in told and "is full" in told
    assert "<!channel> [a](b).txt" in said and not any(post.pings for post in world.chat.posts)


@on_postgres_too
@slack_only
async def test_the_timer_syncs_a_collection_for_its_readers(world, member, tmp_path):
    ours, theirs = (
        await world.channel(compartment="acme"),
        await world.channel(compartment="globex"),
    )
    (folder := tmp_path / "docs").mkdir()
    (folder / "pumps.md").write_bytes(HANDBOOK["pumps.md"])
    world.apply(f'[knowledge.handbook]\nfolder = "{folder}"\nreaders = ["acme"]')
    tenant = await world.db.read(lambda tx: tx.tenants.named(TENANT))

    await SYNC.run(TenantRound(world.gateway.runtime, tenant))

    turn, said = await answer(world, member, ours, "Long [1].")
    assert turn.saw("eleventy") and "Warranty" in said
    assert not (await world.ask(member, theirs, QUESTION, SEARCH)).saw("eleventy")
    world.apply("[knowledge.handbook]\nreaders = []")
    assert "eleventy" not in await world.command(member, turn.place, "why")
