"""A long attachment shows how far it has been read."""

from bulkhead.gateway.engine.delivery import drafts
from bulkhead.gateway.engine.turns import attachments
from tests.e2e.delivery.support import until


async def test_progress_is_shown_and_gives_way_to_the_answer(world, member, monkeypatch):
    monkeypatch.setattr(drafts, "_FIRST_DRAFT_SECONDS", 0.01)
    store, steps = attachments._store, []

    async def store_once_progress_shows(guard, step):
        if steps:
            await until(lambda: world.chat.saw("Reading "))
        steps.append(step)
        await store(guard, step)

    monkeypatch.setattr(attachments, "_store", store_once_progress_shows)
    text = "An ordinary sentence of the report.\n" * 8_000

    turn = await world.ask(member, await world.channel(), files={"long.txt": text.encode()})

    assert len(steps) == 2
    assert not any("Reading" in post.text for post in turn.posts)
