"""What a search costs, counted in steps of SQLite's virtual machine, which no clock can blur."""

from sqlalchemy import event

from tests.databases import sqlite_only
from tests.gateway.search.office import Room

pytestmark = sqlite_only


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


async def test_a_neighbours_talk_adds_no_work_and_its_own_only_a_count(room, embedder):
    room = room.using(embedder)
    await talk(room, 40)
    await steps_to_search(room)  # The first search reads the whole index.
    before = await steps_to_search(room)

    await talk(Room.open(room.database, "neighbour", embedder), 100)
    assert 0 < await steps_to_search(room) < before * 1.1

    await talk(room, 100)
    await steps_to_search(room)
    assert await steps_to_search(room) < before + 100 * 10
