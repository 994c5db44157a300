"""What a search may not find must not sway it either."""

from datetime import timedelta

import pytest
from sqlalchemy import select

from bulkhead.gateway.db.handle import now
from bulkhead.gateway.db.queries.transcript import Kind
from bulkhead.gateway.db.renumbering import renumber
from bulkhead.gateway.db.tables import Wall
from bulkhead.gateway.db.tables.search import compartment_index
from bulkhead.gateway.features.memory.queries import Memories
from bulkhead.gateway.services.search import Skip
from tests.databases import postgres_only
from tests.gateway.search.office import Room, ScriptedEmbedder


@pytest.fixture(params=["keywords", "embeddings"])
def room(request, database):
    return Room.open(
        database, "legal", ScriptedEmbedder() if request.param == "embeddings" else None
    )


@pytest.fixture(params=["compartment", "tenant", "private channel"])
def elsewhere(request, room):
    if request.param == "private channel":
        return room.private_channel("board")
    tenant = "globex" if request.param == "tenant" else "northwind"
    return Room.open(room.database, "sales", room.embedder, tenant)


async def test_what_is_said_or_remembered_elsewhere_is_not_found(room, elsewhere):
    elsewhere.say("Her salary is 90k")
    elsewhere.remember("His salary is 80k")
    await elsewhere.catch_up()

    assert len(await elsewhere.find("salary")) == 2
    assert await room.find("salary") == []


async def test_what_is_elsewhere_changes_no_score(room, elsewhere):
    for text in ("salary review", "salary bands for the new year", "code review", "wages"):
        room.say(text)
    await room.catch_up()
    before = await room.hits("salary review")

    for _ in range(8):
        elsewhere.say("salary salary salary " + "and other words " * 20)
        elsewhere.remember("salary")
    await elsewhere.catch_up()

    assert len(before) >= 3
    assert await room.hits("salary review") == before


async def test_a_private_place_reads_the_compartments_open_texts_too(room):
    room.say("salary bands are public")

    assert await room.private_channel("board").find("salary") == ["salary bands are public"]


async def test_a_private_line_lends_nothing_to_the_open_line_after_it(room):
    board, session = room.private_channel("board"), room.session()
    board.say("Do we buy Globex?", session, turn=1)
    room.say("Yes", session, turn=1, kind=Kind.ANSWER)

    assert await board.find("Globex") == ["Do we buy Globex?", "Yes"]
    assert await room.find("Globex") == []


async def test_a_private_channel_that_moves_takes_its_texts_along(room):
    old, new = room.private_channel("old"), room.private_channel("new")
    old.say("salary line")
    old.remember("salary memory")
    assert len(await old.find("salary")) == 2

    room.change(
        lambda store: renumber(store, Wall.COMPARTMENT, old.scope.private_to, new.scope.private_to)
    )

    assert len(await new.find("salary")) == 2
    assert await old.find("salary") == await room.find("salary") == []


async def test_the_turn_in_progress_and_later_ones_are_skipped(room):
    session = room.session()
    for turn in (1, 2, 3):
        room.say(f"salary {turn}?", session, turn=turn, speaker=f"speaker{turn}")
    room.say("salary elsewhere", turn=9)
    room.remember("salary memory")
    await room.catch_up()

    assert len(await room.find("salary")) == 5
    found = await room.find("salary", skip=Skip(session, from_turn=2))
    assert sorted(found) == ["salary 1?", "salary elsewhere", "salary memory"]


async def test_what_came_before_a_reset_is_found_only_on_request(room):
    session = room.session()
    room.say("salary before", session, turn=1)
    room.say("salary after", session, turn=2)
    room.say("salary elsewhere", turn=1)
    room.remember("salary memory")
    await room.catch_up()
    assert len(await room.find("salary", automatic=True)) == 4

    room.change(lambda store: store.sessions.reset(session, after_turn=1))

    recalled = await room.find("salary", automatic=True)
    assert sorted(recalled) == ["salary after", "salary elsewhere", "salary memory"]
    assert "salary before" in await room.find("salary")


async def test_superseded_and_expired_memories_are_not_found(room):
    old = room.remember("salary day is the 1st")
    new = room.remember("salary day is the 25th", expires_at=now() + timedelta(days=1))
    room.remember("salary freeze", expires_at=now() - timedelta(seconds=1))
    await room.catch_up()
    assert set(await room.find("salary")) == {old.text, new.text}

    room.change(lambda store: Memories(store).supersede([old.id], by=new.id))

    assert await room.find("salary") == [new.text]


@postgres_only
def test_row_security_hides_the_index_from_a_query_that_forgets_its_wall(database):
    legal, sales = Room.open(database, "legal"), Room.open(database, "sales")
    legal.say("salary")

    assert len(legal.sql(lambda db: db.run(select(compartment_index)).all())) == 1
    assert sales.sql(lambda db: db.run(select(compartment_index)).all()) == []
