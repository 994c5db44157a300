"""docs/agency.md goes from a new channel to a served client in chat alone."""

import re
from pathlib import Path

import pytest

from tests.e2e.clients.steps import posts_in, press

PAGE = (Path(__file__).parents[3] / "docs/agency.md").read_text()


@pytest.mark.only("slack")
async def test_its_chat_commands_serve_a_client(world):
    channel, staff = await world.channel(None), await world.channel(None, "private")
    for line in re.findall(r"^/(bulkhead .*)", PAGE, re.MULTILINE):
        # This tenant has a profile `support` already.
        typed = line.replace("support", "helper").replace("#staff", world.chat.mention(staff))
        await world.chat.slash(world.admin, channel, typed)

    asked = await world.send(world.person(guest=True), channel)

    assert asked.saw("Northwind") and asked.saw("Support hours") and asked.saw("Answer in German.")
    (request,) = posts_in(world, staff)
    await press(world, world.admin, request, "Send")
    (answer,) = posts_in(world, channel)
    assert (answer.text, answer.body["username"]) == (asked.answer, "Acme Helper")
