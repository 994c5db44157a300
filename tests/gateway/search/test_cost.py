"""What a search costs, counted in steps of SQLite's virtual machine, which no clock can blur."""

import pytest
from sqlalchemy import event

from bulkhead.gateway.services.search import keywords, meaning, ranking, scoring
from tests.databases import sqlite_only
from tests.gateway.search.office import Room

pytestmark = sqlite_only


@pytest.fixture(autouse=True)
def small_bounds(monkeypatch):
    monkeypatch.setattr(keywords, "SAMPLE_SIZE", 10)
    monkeypatch.setattr(keywords, "POSTINGS_BUDGET", 10)
    monkeypatch.setattr(meaning, "VECTORS_READ", 10)
    monkeypatch.setattr(ranking, "_CANDIDATES", 10)
    monkeypatch.setattr(scoring, "_NEAREST", 10)


async def talk(room, threads):
    for _ in range(threads):
        room.say("my car is red")
    await room.catch_up()


async def steps_to_search(room):
    steps = []

    def count(connection, *_):
        connection.set_progress_handler(lambda: steps.append(1), 1)

    event.listen(room.database.backend.engine, "checkout", count)
    assert len(await room.find("red car", automatic=True)) == 10
    event.remove(room.database.backend.engine, "checkout", count)
    return len(steps)


@pytest.mark.parametrize("grows", ["the compartment", "its neighbour"])
async def test_a_search_does_no_more_work_when_there_is_more_talk(room, embedder, grows):
    room = room.using(embedder)
    neighbour = Room.open(room.database, "neighbour", embedder)
    await talk(room, 20)
    before = await steps_to_search(room)

    await talk(room if grows == "the compartment" else neighbour, 100)

    assert 0 < await steps_to_search(room) < before * 1.1
