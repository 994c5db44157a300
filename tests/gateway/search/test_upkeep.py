"""The index follows its sources, and can be made again from them."""

import asyncio

import pytest

from bulkhead.gateway.db.queries.transcript import Kind
from bulkhead.gateway.db.search_index.terms import code_of
from bulkhead.gateway.db.tables.search import compartment_index
from bulkhead.gateway.features.memory.queries import Memories
from bulkhead.gateway.services.search import service
from tests.gateway.search.office import Room


@pytest.fixture
def room(database, embedder):
    return Room.open(database, "legal", embedder)


async def test_a_removed_line_leaves_no_term_or_vector_even_with_its_neighbour(room):
    session = room.session()
    question = room.say("Which car?", session, turn=1)
    room.say("Blue", session, turn=1, kind=Kind.ANSWER)
    await room.catch_up()
    assert await room.find("car") == ["Which car?", "Blue"]

    room.change(lambda store: store.transcript.remove(question.source_key))

    assert await room.find("car") == await room.find("automobile") == []
    assert room.terms() == {code_of("blue")}
    assert room.vectors() == [bytes(4)]


async def test_an_edited_line_is_found_by_its_new_words_alone(room):
    line = room.say("my car")
    await room.catch_up()
    assert await room.find("automobile") == ["my car"]

    room.change(lambda store: store.transcript.rewrite(line.source_key, "my dog"))

    assert (room.terms(), room.vectors()) == ({code_of("dog")}, [])
    assert await room.find("car") == []
    await room.catch_up()
    assert await room.find("puppy") == ["my dog"]


async def test_a_forgotten_memory_leaves_nothing(room):
    memory = room.remember("The car is leased")
    await room.catch_up()
    assert room.terms() and room.vectors()

    room.change(lambda store: Memories(store).forget(memory.id))

    assert (room.terms(), room.vectors()) == (set(), [])
    assert await room.find("car") == []


async def test_a_transaction_that_fails_leaves_the_index_as_it_was(room):
    line = room.say("car")

    def rewrite_and_fail(store):
        store.transcript.rewrite(line.source_key, "dog")
        raise RuntimeError

    with pytest.raises(RuntimeError):
        room.change(rewrite_and_fail)

    assert room.terms() == {code_of("car")}


async def test_reindex_restores_the_same_results_and_leaves_neighbours_alone(room, monkeypatch):
    monkeypatch.setattr(service, "REBUILD_BATCH", 2)
    board, sales = room.private_channel("board"), Room.open(room.database, "sales")
    for number in range(4):
        room.say(f"car {number}")
    room.say("car tool", kind=Kind.TOOL)
    board.say("car private")
    sales.say("car sales")
    old, new = room.remember("car old"), room.remember("car new")
    room.change(lambda store: Memories(store).supersede([old.id], by=new.id))
    await room.catch_up()
    before = await room.hits("car 2"), await board.hits("automobile")
    room.sql(lambda db: db.run(db.delete(compartment_index)))
    assert await room.find("car") == []

    assert await room.search.reindex(room.key) == 6

    assert (await room.hits("car 2"), await board.hits("automobile")) == before
    assert await sales.find("car") == ["car sales"]
    assert sales.vectors() == []


async def test_reindex_is_safe_beside_edits_and_another_reindex(room, monkeypatch):
    monkeypatch.setattr(service, "REBUILD_BATCH", 5)
    room = room.using(None)
    lines = [room.say("car") for _ in range(12)]

    def edit(line):
        return room.database.write(
            lambda tx: tx.scoped(room.scope).transcript.rewrite(line.source_key, "dog")
        )

    counts = await asyncio.gather(
        room.search.reindex(room.key), room.search.reindex(room.key), *map(edit, lines)
    )

    assert counts[:2] == [12, 12]
    assert room.terms() == {code_of("dog")}
    assert len(await room.find("dog", limit=20)) == 12
