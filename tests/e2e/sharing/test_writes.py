"""Who holds a block, and how an assistant may write it."""

import asyncio

from tests.databases import on_postgres_too
from tests.e2e.sharing.steps import FRIDAY, MONDAY, share, text_of, update
from tests.e2e.tools.steps import press, requests, results, slack_only
from tests.rig import Answer, tool_call

pytestmark = slack_only


async def test_only_its_holders_see_it_and_only_its_writer_changes_it(world, member):
    block = await share(world, "review = false")
    same_compartment = await world.channel("support", compartment="internal")
    earlier = await world.ask(member, block.reader, "", update("Forged"), update(label="nothing"))
    other = await world.ask(member, same_compartment, "", update("Forged"))

    assert earlier.saw(FRIDAY) and "outranks" in earlier.prompts[0].system
    assert not other.saw(FRIDAY) and "outranks" not in other.prompts[0].system
    assert len({*results(earlier), *results(other)}) == 1 and text_of(world) == FRIDAY

    written = await world.ask(member, block.writer, "", update("x" * 101), update())
    later = await world.ask(member, earlier.place)

    assert "limit is 100" in results(written)[0]
    assert later.saw(MONDAY) and not later.saw(FRIDAY)
    assert "Block `release`, version 2" in await world.command(member, later.place, "why")
    history = await world.command(world.admin, block.writer, "block history release")
    assert f"by profile `legal` for `{world.space}/{member.id}`, trace" in history


@on_postgres_too
async def test_of_twenty_writes_from_one_version_exactly_one_wins(world, member, monkeypatch):
    monkeypatch.setattr("bulkhead.gateway.base.limits.TURNS_IN_A_COMPARTMENT", 20)
    await world.restart()
    block = await share(world, "review = false")

    with world.model.hold() as gate:
        writes = [world.say(member, block.writer, "", update(f"Day {n}.")) for n in range(20)]
        turns = await asyncio.gather(*writes)
        await gate.reached(20, timeout=120)
    await world.settled()

    (winner,) = [n for n, turn in enumerate(turns) if results(turn) == ["Written."]]
    assert text_of(world) == f"Day {winner}."
    assert sum(f'reads "Day {winner}."' in results(turn)[0] for turn in turns) == 19


@on_postgres_too
async def test_a_turn_keeps_its_version_and_may_write_only_once_told_of_a_newer(world, member):
    block = await share(world, "review = false")
    guess = Answer(
        tool_calls=[("block_update", {"label": "release", "text": "A", "after_version": 2})]
    )

    with world.model.hold() as gate:
        steps = guess, update("B"), update("C", after_version=2), update("D")
        turn = await world.say(member, block.writer, "", *steps)
        await gate.reached(timeout=60)
        await world.command(world.admin, block.writer, "block edit release", text=MONDAY)
    await world.settled()

    assert [MONDAY in result for result in results(turn)] == [True, True, False, False]
    assert FRIDAY in turn.prompts[-1] and text_of(world) == "D"


async def test_a_write_for_others_waits_for_a_tenant_admin_and_may_go_stale(world, member):
    block = await share(world)
    await world.send(member, block.writer, "", update())
    slow = await world.send(member, block.writer, "", update("Old news"))
    first, second = requests(world)
    assert MONDAY in first.text and "1 other compartment" in first.text

    assert "not yours to decide" in await press(world, member, first, "Approve")
    assert text_of(world) == FRIDAY
    await press(world, world.admin, first, "Approve")
    await press(world, world.admin, second, "Approve")

    assert text_of(world) == MONDAY and "Refused" in results(slow)[0]


async def test_an_approval_does_not_cover_readers_who_came_after_it(world, member):
    block = await share(world, kind="private")
    world.apply("blocks.release.readers = []")
    await world.send(member, block.writer, "", update())
    (request,) = requests(world)
    world.apply('blocks.release.readers = ["acme"]')

    await press(world, member, request, "Approve")

    assert text_of(world) == FRIDAY and "Only a tenant admin" in requests(world)[0].text


async def test_an_approval_does_not_cover_a_reader_who_was_swapped_for_another(world, member):
    block = await share(world)
    await world.channel(compartment="globex")
    await world.send(member, block.writer, "", update())
    (request,) = requests(world)
    world.apply('blocks.release.readers = ["globex"]')

    await press(world, world.admin, request, "Approve")
    (again,) = requests(world)
    assert text_of(world) == FRIDAY and "globex" not in again.text

    await press(world, world.admin, again, "Approve")
    assert text_of(world) == MONDAY


async def test_private_words_are_asked_about_again_if_outsiders_would_now_read_them(world, member):
    block = await share(world, "review = false", kind="private")
    await world.send(member, block.writer, "", update())
    (request,) = requests(world)
    world.apply('blocks.release.outsiders = ["acme"]')

    await press(world, member, request, "Approve")
    assert text_of(world) == FRIDAY and "outsiders included" in requests(world)[0].text

    await press(world, member, requests(world)[0], "Approve")
    assert text_of(world) == MONDAY


async def test_without_review_a_person_still_passes_on_private_or_outside_words(world, member):
    block = await share(world, 'review = false\noutsiders = ["internal"]', kind="private")
    lobby = await world.channel("legal", compartment="internal", admit="guests")

    await world.send(world.person(guest=True), lobby, "", update("An outsider's"))
    await world.send(member, block.writer, "", update())
    assert text_of(world) == FRIDAY and len(requests(world)) == 2

    await press(world, member, requests(world)[1], "Approve")
    assert text_of(world) == MONDAY


async def test_a_block_is_withheld_from_outsiders_who_came_after_it(world, member):
    block = await share(world)
    assert (await world.ask(member, block.reader)).saw(FRIDAY)

    await world.command(world.admin, block.reader, "bind support admit=guests")
    looking = tool_call("memory_search", query="release window")
    assert not (await world.ask(member, block.reader, "", looking)).saw(FRIDAY)

    question = await world.command(world.admin, block.reader, "block attach release")
    assert "outsiders included" in question and FRIDAY in question
    await press(world, world.admin, question, "Confirm")
    assert (await world.ask(world.person(guest=True), block.reader)).saw(FRIDAY)
