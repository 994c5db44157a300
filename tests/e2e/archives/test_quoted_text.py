"""What a message quotes is exported with it, and its imported files follow the platform."""

import pytest

from tests.e2e.content.steps import alerting, post


@pytest.mark.only("slack")
async def test_quotes_and_attachments_come_back_from_an_archive(world, member, run):
    room = await world.channel(compartment="acme")
    alert = await post(world, world.person(bot=True), room, **alerting(world, "a full disk"))
    thread = world.chat.thread_under(alert.message, member)
    turn = await world.ask(member, thread, files={"df.txt": b"eleventy per cent"})

    await run("export --compartment acme --out acme.zip")
    await run("erase --compartment acme --yes")
    assert not world.stored("a full disk")
    await run("import archive acme.zip")
    assert world.stored("a full disk") and world.stored("eleventy")

    await world.chat.emit({"type": "file_deleted", "file_id": turn.message.files[0].id})
    await world.settled()
    assert not world.stored("eleventy")
