"""The passages of knowledge, of collections and of files."""

import pytest
from sqlalchemy import select

from bulkhead.gateway.db.search_index.passages import AT_ONCE, NewPassage, Passages
from bulkhead.gateway.db.tables.search import collection_index
from bulkhead.gateway.features.files.queries import Files
from bulkhead.gateway.services.documents.document import MARKDOWN, Document
from bulkhead.gateway.services.search import snapshots
from tests.databases import postgres_only
from tests.gateway.search.office import Room


def add(room, document, *texts, collection=None):
    passages = [NewPassage(text, "Terms", page) for page, text in enumerate(texts, 1)]
    private_to = room.scope.private_to
    room.change(
        lambda store: Passages(store, collection).add(document, "Guide", passages, 0, private_to)
    )


async def find(room, query, *collections):
    found = await room.search.find_knowledge(room.key, query, collections, 10, room.scope.inside)
    return [passage.text for passage in found]


async def test_knowledge_is_found_read_and_removed_apart_from_talk(room):
    add(room, "a", "Refunds take a week", "Shipping is free")
    add(room, "b", "No refunds on gifts, and no refunds on food")
    room.say("refunds?")

    [hit] = await room.search.find_knowledge(room.key, "shipping", [])
    assert (hit.document, hit.number, hit.title, hit.heading, hit.page) == (
        "a",
        1,
        "Guide",
        "Terms",
        2,
    )
    assert room.change(lambda store: Passages(store).read("a", 1, 5)) == [hit]
    assert len(await find(room, "refund")) == 2
    assert await room.find("refund") == ["refunds?"]

    room.change(lambda store: Passages(store).remove("b"))

    assert await find(room, "refund") == ["Refunds take a week"]


async def test_a_collection_is_ranked_with_ones_own_only_when_named(room, embedder):
    room = room.using(embedder)
    stranger = Room.open(room.database, "legal", tenant="globex")
    add(room, "own", "car policy")
    before = await find(room, "car loan")
    add(room, "book", "car loan", collection="handbook")
    add(room, "book", "car loan secrets", collection="board")
    await room.catch_up()

    assert await find(room, "car loan", "handbook") == ["car loan", "car policy"]
    assert sorted(await find(room, "automobile", "handbook")) == ["car loan", "car policy"]
    assert await find(room, "car loan") == before == ["car policy"]
    assert await find(stranger, "car loan", "handbook") == []

    room.change(lambda store: Passages(store, "handbook").clear())

    assert await find(room, "loan", "handbook", "board") == ["car loan secrets"]


async def test_knowledge_stays_in_its_compartment_and_its_private_place(room):
    board, sales = room.private_channel("board"), Room.open(room.database, "sales")
    sales.search = room.search
    add(board, "plan", "We buy Globex")

    assert await find(board, "Globex") == ["We buy Globex"]
    assert await find(room, "Globex") == await find(sales, "Globex") == []
    assert room.change(lambda store: Passages(store).read("plan", 0, 1)) == []


@postgres_only
def test_row_security_hides_a_collection_from_another_tenant(room):
    add(room, "book", "car", collection="handbook")
    stranger = Room.open(room.database, "legal", tenant="globex")

    assert len(room.sql(lambda db: db.run(select(collection_index)).all())) == 1
    assert stranger.sql(lambda db: db.run(select(collection_index)).all()) == []


async def test_a_file_is_indexed_once_though_two_turns_try_and_goes_whole(room):
    text = "".join(f"[Page {page}]\nword{page}\n" for page in range(1, AT_ONCE + 2))
    document = Document(MARKDOWN, text.encode(), text)
    file = room.change(lambda store: Files(store).add(room.scope, "a.md", document, 10**6))
    steps = list(room.change(lambda store: Files(store).indexing(file.id)))
    room.change(steps[0].store)
    resumed = list(room.change(lambda store: Files(store).indexing(file.id)))

    for step in [*steps, *resumed]:
        room.change(step.store)

    assert (len(steps), [step.done for step in resumed]) == (2, [1])
    for page in (1, AT_ONCE + 1):
        [hit] = await room.hits(f"word{page}")
        assert (hit.found.speaker, hit.found.details["page"]) == ("a.md", page)
    room.change(lambda store: Files(store).remove(file))
    assert room.terms() == set()
    assert await room.find("word1") == []


@pytest.mark.parametrize("kept", [0, snapshots.MOST_BYTES])
async def test_a_copy_kept_through_changes_ranks_as_a_fresh_one(room, embedder, monkeypatch, kept):
    monkeypatch.setattr(snapshots, "MOST_BYTES", kept)
    room, session = room.using(embedder), room.session()
    neighbour = Room.open(room.database, "sales")
    lines = [room.say(f"car {number}?", session, speaker=f"s{number}") for number in range(4)]
    changes = [
        lambda store: store.transcript.rewrite(lines[1].source_key, "dog car"),
        lambda store: store.transcript.remove(lines[2].source_key),
        lambda store: store.transcript.add(lines[2]),
        lambda store: store.transcript.remove(lines[0].source_key),
    ]
    for change in changes:
        for step in (
            room.catch_up(),
            room.database.write(lambda tx, c=change: c(tx.scoped(room.scope))),
        ):
            await step
            assert await room.search.find(neighbour.scope, "car") == []
            assert await room.hits("dog car") == await room.using(embedder).hits("dog car") != []
