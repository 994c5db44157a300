from datetime import timedelta

import pytest

from bulkhead.gateway.db.handle import now
from bulkhead.gateway.db.unscoped import due_rows
from bulkhead.gateway.features.memory import consolidation
from bulkhead.routing.ids import Platform
from tests.databases import dump, on_postgres_too
from tests.e2e.memory.steps import id_in, listed, press, remember
from tests.prompts import sections
from tests.rig import Answer, Failure, until

slack_only = pytest.mark.only("slack")


class Idle:
    """Scripts the model's proposals, and says when the default half hour has gone by."""

    def __init__(self, world, monkeypatch):
        self.world, self._monkeypatch = world, monkeypatch
        self.propose = lambda digest: []
        self._converse, world.model.respond = world.model.respond, self._respond

    @property
    def prompts(self):
        return [prompt for prompt in self.world.model.requests if "memory_propose" in prompt.tools]

    def skip_to(self, moment):
        self._monkeypatch.setattr(due_rows, "now", lambda: moment)

    async def until(self, moment):
        """Run every job that is due by then, as the gateway's loop does."""
        self.skip_to(moment)
        await self.world.gateway.run_job(consolidation.CONSOLIDATION)

    async def long_enough(self):
        await self.until(now() + timedelta(minutes=31))

    def _respond(self, prompt):
        if "memory_propose" not in prompt.tools:
            return self._converse(prompt)
        proposals = self.propose(sections(prompt.last_user))
        if isinstance(proposals, Failure):
            return proposals
        return Answer(tool_calls=[("memory_propose", proposal) for proposal in proposals])


@pytest.fixture
def idle(world, monkeypatch):
    return Idle(world, monkeypatch)


def line_with(digest, word):
    label = next(label for label, text in digest if word in text and "message" in label)
    return int(label.split()[1].rstrip("."))


async def review(world, user, place):
    return await world.command(user, place, "memory review")


@pytest.mark.settings(consolidate_minutes=0.002)
async def test_an_idle_compartment_gets_a_merge_and_a_contradiction_to_review(world, member, idle):
    room, neighbour = await world.channel(compartment="acme"), await world.channel()
    private = await world.channel(kind="private", compartment="acme")
    for place, word in ((neighbour, "larch"), (private, "juniper")):
        await remember(world, member, place, f"Remembered: {word}")
        await world.ask(member, place, f"Said: {word}")
    twins = [
        await remember(world, member, room, f"We {verb} on Fridays") for verb in ("ship", "go")
    ]
    fee = await remember(world, member, room, "The fee is 40k")

    def propose(digest):
        if "55k" not in str(digest):
            return []
        correction = {"text": "The fee is 55k", "evidence": line_with(digest, "55k")}
        return [
            {"kind": "merge", "text": "Releases are on Fridays", "replaces": twins},
            {"kind": "contradiction", "replaces": [fee], **correction},
        ]

    idle.propose = propose
    await world.ask(member, room, "We raised the fee to 55k")
    await until(lambda: "Releases are on Fridays" in dump(world.db), 30, "the suggestions")

    (ours,) = [prompt for prompt in idle.prompts if "55k" in prompt]
    assert "40k" in ours and "larch" not in ours and "juniper" not in ours
    assert "covers 1 of 1 conversation " in ours
    before = await listed(world, member, room)
    assert "3 memories" in before and "Releases" not in before and "55k" not in before

    merge = await review(world, member, room)
    assert "merge these" in merge and all(twin in merge for twin in twins)
    saved = await press(world, member, merge, "Save")
    contradiction = await press(world, member, saved, "Review")
    assert "contradicts" in contradiction and "40k" in contradiction
    assert "We raised the fee" in contradiction
    await press(world, member, contradiction, "Save")

    after = await listed(world, member, room)
    assert "2 memories" in after and "55k" in after and "40k" not in after
    assert "Releases are on Fridays (team, explicit, suggested by consolidation" in after
    history = await world.command(member, room, "memory show", id=id_in(saved, after="Saved as"))
    assert all(twin in history for twin in twins)


@slack_only
async def test_a_new_fact_and_a_stale_entry_do_what_their_offers_said(world, member, idle):
    room = await world.channel()
    stale = await remember(world, member, room, "The office is in zanzibar")
    await world.ask(member, room, "We all work from home now")
    idle.propose = lambda digest: [
        {"kind": "stale", "text": "There is no office", "replaces": [stale]},
        {"kind": "new", "text": "The team is remote", "evidence": line_with(digest, "home")},
    ]
    await idle.long_enough()
    assert not (await world.ask(member, room, "Is the team remote?")).saw("The team is remote")

    offer = await review(world, member, room)
    assert "Save forgets these for good" in offer and "zanzibar" in offer
    await press(world, member, offer, "Save")
    await press(world, member, await review(world, member, room), "Save")

    listing = await listed(world, member, room)
    assert "1 memory" in listing and "The team is remote" in listing
    assert not world.stored("zanzibar") and not world.stored("There is no office")


@slack_only
async def test_a_proposal_that_the_digest_does_not_bear_out_is_dropped(world, member, idle):
    room, neighbour = await world.channel(), await world.channel()
    ours = await remember(world, member, room, "The fee is 40k")
    theirs = await remember(world, member, neighbour, "The fee is 90k")
    await world.ask(member, room, "We pay in May")
    idle.propose = lambda digest: [
        {"kind": "new", "text": "No evidence"},
        {"kind": "new", "text": "Invented evidence", "evidence": 999},
        {"kind": "new", "text": "Its own words", "evidence": line_with(digest, "answer to")},
        {"kind": "merge", "text": "A merge of one", "replaces": [ours]},
        {"kind": "stale", "text": "A neighbour's", "replaces": [theirs]},
        {"kind": "rewrite", "text": "An unknown kind"},
        "{not JSON",
        {"kind": "new", "text": "Payment is in May", "evidence": line_with(digest, "May")},
    ]

    await idle.long_enough()

    offer = await review(world, member, room)
    assert "Payment is in May" in offer and "more waiting" not in offer


@on_postgres_too
@slack_only
async def test_a_private_channel_is_consolidated_apart_and_reviewed_inside(world, member, idle):
    public = await world.channel(compartment="acme")
    private = await world.channel(kind="private", compartment="acme")
    await world.ask(member, private, "The code name is juniper")
    idle.propose = lambda digest: [
        {"kind": "new", "text": "Code name: juniper", "evidence": line_with(digest, "juniper")}
    ]

    await idle.long_enough()

    assert "only people in" in await review(world, member, private)
    assert "No suggestion" in await review(world, member, public)


@slack_only
async def test_each_compartment_waits_for_its_own_half_hour_of_quiet(world, member, idle):
    quiet, busy = await world.channel(), await world.channel()
    await world.ask(member, busy, "first about larch")
    await world.ask(member, quiet, "about juniper")
    meanwhile = now()
    await world.ask(member, busy, "again about larch")

    await idle.until(meanwhile + timedelta(minutes=20))
    assert not idle.prompts
    await idle.until(meanwhile + timedelta(minutes=30))
    assert ["juniper" in prompt for prompt in idle.prompts] == [True]
    await idle.long_enough()
    assert ["first about larch" in prompt for prompt in idle.prompts] == [False, True]


@slack_only
async def test_a_job_that_fell_due_during_downtime_waits_after_the_start(world, member, idle):
    await world.ask(member, await world.channel(), "about juniper")
    await world.stop()
    idle.skip_to(now() + timedelta(days=1))

    await world.start()
    await listed(world, member, await world.channel())
    await world.settled()

    table = consolidation.CONSOLIDATION.table
    assert await world.db.read(lambda tx: due_rows.due_rows(tx, table, Platform.SLACK))
    assert not idle.prompts


@slack_only
async def test_a_job_whose_route_closed_or_moved_does_nothing(world, member, idle):
    rooms = {word: await world.channel() for word in ("closed", "moved", "standing")}
    for word, room in rooms.items():
        await world.ask(member, room, f"about the {word} route")
    await world.command(world.admin, rooms["closed"], "unbind")
    await world.command(world.admin, rooms["moved"], "bind", profile="support", compartment="new")

    await idle.long_enough()

    assert ["standing route" in prompt for prompt in idle.prompts] == [True]


@slack_only
async def test_what_is_forgotten_while_the_model_works_does_not_come_back(world, member, idle):
    room = await world.channel()
    twins = [await remember(world, member, room, f"{verb} zanzibar") for verb in ("In", "At")]
    await world.ask(member, room)
    idle.propose = lambda digest: [{"kind": "merge", "text": "Merged zanzibar", "replaces": twins}]

    with world.model.hold("This covers") as gate:
        job = world.gateway.runtime.background.start(idle.long_enough())
        await gate.reached()
        await world.command(member, room, "memory forget", id=twins[0])
    await job

    assert "No suggestion" in await review(world, member, room)


@slack_only
async def test_what_a_failed_run_missed_is_read_by_the_next_and_by_no_later(world, member, idle):
    room = await world.channel()
    for word, outcome in (("juniper", Failure(400)), ("larch", []), ("rowan", [])):
        await world.ask(member, room, f"about {word}")
        idle.propose = lambda digest, outcome=outcome: outcome
        await idle.long_enough()

    assert ["juniper" in prompt for prompt in idle.prompts] == [True, True, False]
