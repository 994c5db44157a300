"""Search by meaning, and what happens when the embedder fails."""

import asyncio
from dataclasses import replace

import pytest
from structlog.testing import capture_logs

from bulkhead.gateway.features.memory.queries import Memories
from bulkhead.gateway.services.search import embedding, service
from bulkhead.gateway.services.search.embedder import TextRefused
from tests.gateway.search.office import Room, ScriptedEmbedder


@pytest.mark.parametrize("baseline", [0.0, 1.5])
async def test_it_finds_other_words_for_the_same_thing_and_nothing_else(room, baseline):
    """With a baseline, as in some real models, any two texts have a high cosine."""
    room = room.using(ScriptedEmbedder(baseline=baseline))
    room.say("I sold the car")
    room.remember("Wages are paid monthly")
    room.say("The dog barked")
    assert await room.find("automobile") == []

    await room.catch_up()

    assert await room.find("automobile") == ["I sold the car"]
    assert await room.find("salary", automatic=True) == ["Wages are paid monthly"]


async def test_catch_up_embeds_each_text_once_and_only_its_own(room, embedder, monkeypatch):
    monkeypatch.setattr(service, "EMBEDDING_BATCH", 2)
    room = room.using(embedder)
    Room.open(room.database, "sales").say("theirs")
    for text in ("one", "two", "three", " "):
        room.say(text)
    room.remember("four")

    await asyncio.gather(room.catch_up(), room.catch_up())
    await room.catch_up()

    assert embedder.seen == ["four", "Ines: three", "Ines: two", "Ines: one"]


async def test_catch_up_without_an_embedder_does_nothing(room):
    room.say("car")

    await room.catch_up()

    assert room.vectors() == []


@pytest.mark.parametrize("other", ["a-model", "z-model"])
async def test_another_models_vectors_are_not_used_and_are_replaced(room, embedder, other):
    first, second = room.using(embedder), room.using(ScriptedEmbedder(other))
    room.say("car")
    await first.catch_up()
    assert await first.find("automobile") == ["car"]

    assert await second.find("automobile") == []
    await second.catch_up()
    assert await second.find("automobile") == ["car"]


async def test_the_oldest_of_thousands_of_lines_is_found_by_meaning(room, embedder, monkeypatch):
    monkeypatch.setattr(service, "EMBEDDING_BATCH", 1_000)
    room = room.using(embedder)
    room.say("car")
    later = replace(room.say("dog"), source_key=None)
    room.change(lambda store: [store.transcript.add(later) for _ in range(2_100)])
    await room.catch_up()

    assert await room.find("automobile") == ["car"]


async def fail(texts):
    raise ConnectionError(f"could not embed {texts}")


async def hang(texts):
    await asyncio.Event().wait()


async def refuse(texts):
    raise TextRefused


@pytest.mark.parametrize("trouble", [fail, hang, refuse])
async def test_keywords_answer_while_the_embedder_is_down(room, embedder, monkeypatch, trouble):
    room = room.using(embedder)
    room.say("the secret car")
    embedder.before_answering = trouble

    with monkeypatch.context() as patch, capture_logs() as logs:
        patch.setattr(embedding, "QUERY_SECONDS", 0.01)
        patch.setattr(embedding, "BATCH_SECONDS", 0.01)
        await room.catch_up()
        assert await room.find("secret") == ["the secret car"]

    assert [log["event"] for log in logs] == ["embedder_failed"] * 2
    assert "secret" not in str(logs)
    embedder.before_answering = None
    await room.catch_up()
    assert await room.find("automobile") == ["the secret car"]


async def test_one_refused_text_does_not_hold_up_the_rest(room, embedder):
    async def refuse_poison(texts):
        if any("poison" in text for text in texts):
            raise TextRefused

    room = room.using(embedder)
    embedder.before_answering = refuse_poison
    for text in ("car", "poison", "dog"):
        room.say(text)

    await room.catch_up()
    embedder.seen.clear()
    await room.catch_up()

    assert embedder.seen == []
    assert await room.find("automobile") == ["car"]
    assert await room.find("puppy") == ["dog"]


async def test_what_is_edited_or_forgotten_while_being_embedded_leaves_no_vector(room, embedder):
    room = room.using(embedder)
    line, memory = room.say("car"), room.remember("wages")

    async def change_both(texts):
        embedder.before_answering = None
        room.change(lambda store: store.transcript.rewrite(line.source_key, "dog"))
        room.change(lambda store: Memories(store).forget(memory.id))

    embedder.before_answering = change_both
    await room.catch_up()

    assert await room.find("puppy") == ["dog"]
    assert await room.find("automobile") == []
    assert len(room.vectors()) == 1


async def test_all_of_a_long_query_is_embedded(room, embedder):
    room = room.using(embedder)
    room.say("car")
    await room.catch_up()
    embedder.seen.clear()

    query = "filler " * 1_000 + "which automobile? " + "filler " * 1_000

    assert await room.find(query) == ["car"]
    assert " ".join(embedder.seen).startswith(query.strip())
    assert max(map(len, embedder.seen)) <= 800


async def test_what_goes_while_the_query_is_being_embedded_is_not_found(room, embedder):
    room = room.using(embedder)
    memory = room.remember("wages")
    await room.catch_up()
    assert await room.find("wages") == ["wages"]

    async def forget(texts):
        room.change(lambda store: Memories(store).forget(memory.id))

    embedder.before_answering = forget

    assert await room.find("wages") == []
