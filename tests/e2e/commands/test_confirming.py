"""A question that waits for Confirm."""

from datetime import timedelta

import pytest

from bulkhead.gateway.db.queries import one_time_records
from bulkhead.gateway.services.secrets.one_time_tokens import MINUTES
from tests.e2e.tools.steps import press, slack_only


@pytest.fixture
async def question(world):
    world.apply('blocks.release.text = "On Friday"')
    return await world.command(world.admin, world.chat.general, "block delete", label="release")


def deletions(world):
    return [entry for entry in world.audit() if entry.action == "block.delete"]


async def test_it_outlives_a_restart(world, question):
    await world.restart()
    assert not deletions(world)

    assert "Deleted" in await press(world, world.admin, question, "Confirm")
    assert len(deletions(world)) == 1


@slack_only
async def test_it_expires(world, question, monkeypatch):
    later = one_time_records.now() + timedelta(minutes=MINUTES)
    monkeypatch.setattr(one_time_records, "now", lambda: later)

    assert "no longer open" in await press(world, world.admin, question, "Confirm")
    assert not deletions(world)


@slack_only
async def test_an_open_question_keeps_no_name_of_what_was_erased(world):
    await world.channel(compartment="quokka")
    left_open, answered = [
        await world.command(world.admin, world.chat.general, "erase", compartment="quokka")
        for _ in range(2)
    ]
    assert "quokka" in left_open and world.stored("quokka")

    assert "Erased" in await press(world, world.admin, answered, "Confirm")
    assert not world.stored("quokka")
