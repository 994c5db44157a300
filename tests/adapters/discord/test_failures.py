"""What a caller is told when a call cannot be made, or must wait."""

from types import SimpleNamespace

import discord
import pytest

from bulkhead.adapters.discord import connection
from bulkhead.adapters.discord.adapter import DiscordAdapter
from bulkhead.adapters.discord.failures import describe, lookup_errors, write_errors
from bulkhead.adapters.errors import LookupFailed, RateLimited
from bulkhead.adapters.protocol import Post
from bulkhead.routing.envelopes import Address
from bulkhead.routing.ids import Platform


async def test_before_the_log_in_nothing_is_a_verdict_and_a_post_is_put_off(chat, monkeypatch):
    monkeypatch.setattr(connection, "_START_SECONDS", 0)
    adapter = DiscordAdapter(chat.token, chat.env()["DISCORD_API_URL"])
    general = Address(Platform.DISCORD, chat.id, chat.general.id)

    with pytest.raises(LookupFailed):
        await adapter.locate(general)
    with pytest.raises(LookupFailed):  # An empty list would count as being removed everywhere.
        await adapter.installed_in()
    with pytest.raises(RateLimited):
        await adapter.send(general, Post(key="k", text="hello"))

    assert not chat.calls


@pytest.mark.parametrize(("headers", "wait"), [({"Retry-After": "600"}, 600), ({}, 5)])
async def test_a_limit_that_the_library_will_not_sit_out_carries_its_wait(headers, wait):
    """Cloudflare's ban comes as a page, and not as Discord's JSON."""
    response = SimpleNamespace(status=429, reason="Too Many Requests", headers=headers)

    with pytest.raises(RateLimited) as write:
        async with write_errors():
            raise discord.HTTPException(response, "<html>")
    with pytest.raises(LookupFailed) as look_up:
        async with lookup_errors():
            raise discord.HTTPException(response, "<html>")

    assert write.value.seconds == look_up.value.retry_after == wait


def test_only_the_text_of_our_own_errors_is_logged():
    assert describe(LookupFailed("not logged in")) == "not logged in"
    assert describe(OSError("/webhooks/1/its-token")) == "OSError"
