"""Code gets its conversation's files and no others, and what it leaves goes when they do."""

from datetime import timedelta

import pytest

from bulkhead.gateway.db.handle import now
from bulkhead.gateway.features.workbench import run_code
from bulkhead.gateway.operations.erasure.retention import OldContent
from tests.databases import on_postgres_too
from tests.e2e.leaving.steps import erase_from_the_shell
from tests.e2e.tools.steps import key_of, results, slack_only
from tests.rig import tool_call

LIST = "import os; print(sorted(os.listdir()), os.listdir('out'))"
NOTE = "open('note', 'w').write('wal' + 'rus')"


@pytest.fixture
async def room(world):
    world.apply('[profiles.analyst]\npersona = "You add."\ntools = { run_code = "allow" }')
    return await world.channel("analyst", compartment="acme")


async def run(world, user, place, *codes, **how):
    return await world.ask(user, place, "", *(tool_call("run_code", code=c) for c in codes), **how)


@on_postgres_too
async def test_files_come_in_go_out_and_stay_in_their_conversation(world, member, room):
    draft = "open('out/sum.txt', 'w').write('draft')"
    final = f"open('out/sum.txt', 'w').write(str(sum(map(int, open('.._a.csv'))))); {NOTE}"

    turn = await run(world, member, room, draft, final, files={"../a.csv": b"40\n2\n"})

    assert [file.data for post in turn.posts for file in post.files] == [b"42"]
    assert final in (await world.command(world.admin, turn.place, "why")).replace("&amp;", "&")
    again = await run(world, member, turn.place, LIST)
    assert "['.._a.csv', 'note', 'out', 'sum.txt'] []" in results(again)[0]
    for compartment in "acme", "globex":
        other = await world.channel("analyst", compartment=compartment)
        assert "['out'] []" in results(await run(world, member, other, LIST))[0]

    await world.command(member, turn.place, "reset")
    assert "['out'] []" in results(await run(world, member, turn.place, LIST))[0]


@on_postgres_too
@slack_only
@pytest.mark.parametrize("way", ["retention", "erasure"])
async def test_files_and_code_go_with_the_rest(world, member, room, way):
    turn = await run(world, member, room, NOTE)
    assert world.stored("'wal' + 'rus'")

    if way == "erasure":
        await erase_from_the_shell(world, person=f"{world.space}/{member.id}")
        assert not world.stored("walrus") and not world.stored("'wal' + 'rus'")
    else:
        acme = key_of(world, "acme")
        with world.db.transaction() as tx:
            while OldContent(tx.compartment(acme)).delete_batch(now() + timedelta(days=1)):
                pass

    assert "['out'] []" in results(await run(world, world.admin, turn.place, LIST))[0]


@slack_only
async def test_erasure_follows_a_file_into_what_was_made_of_it_for_others(world, member, room):
    colleague = world.person("colleague")
    await run(world, colleague, room, "open('out/own.txt', 'w').write('oc' + 'elot')")
    turn = await world.ask(member, room, files={"a.txt": b"walrus Eleventy"})
    derive = "open('out/b.txt', 'w').write('lagoon of ' + open('a.txt').read().split()[1])"
    await run(world, colleague, turn.place, derive)
    recalled = await world.send(colleague, room, "Where is the lagoon?", "Ask Eleventy.")
    assert recalled.saw("lagoon of Eleventy") and not recalled.saw("walrus")

    await erase_from_the_shell(world, person=f"{world.space}/{member.id}")

    assert not world.stored("Eleventy") and world.stored("ocelot")


@slack_only
async def test_the_model_is_told_what_went_wrong(world, member, room):
    turn = await run(world, member, room, "print('x' * 300_000)", "1 / 0")

    assert "stopped at its output limit" in results(turn)[0]
    assert "ZeroDivisionError" in results(turn)[1]


@slack_only
async def test_it_needs_a_grant_and_confinement(world, member, room, monkeypatch):
    assert "run_code" in (await world.ask(member, room)).prompts[0].tools
    refused = await run(world, member, await world.channel(), "print(6 * 7)")
    assert "may not be used" in results(refused)[0]

    monkeypatch.setattr(run_code, "_can_be_confined", lambda: False)
    monkeypatch.setattr("bulkhead.gateway.services.confinement.starting.obstacle", lambda: "no")
    turn = await run(world, member, room, "print(6 * 7)")
    assert "run_code" not in turn.prompts[0].tools and "was not run" in results(turn)[0]
