import pytest

from bulkhead.adapters.discord import listing as discord_listing
from bulkhead.adapters.errors import LookupFailed
from bulkhead.adapters.listing import ListsChannels
from bulkhead.adapters.sandbox.adapter import SandboxAdapter
from bulkhead.adapters.sandbox.demo import SPACE
from bulkhead.routing.envelopes import Audience, Readers
from bulkhead.routing.places import Space
from tests.adapters.discord.harness import started
from tests.adapters.slack.harness import adapter_for, space_of
from tests.rig import Discord, Slack

PUBLIC, PRIVATE = Readers(Audience.MEMBERS), Readers(Audience.MEMBERS, private=True)


async def test_slack_lists_what_the_bot_can_see_in_its_own_workspace():
    async with Slack() as slack:
        slack.add_channel("legal", "private")
        slack.add_channel("board", "private", joined=False)
        slack.add_channel("acme", "shared")
        slack.add_channel("random", joined=False)
        slack.add_channel("old").archived = True
        slack.dm_channel(slack.owner)
        adapter = adapter_for(slack)

        listed = await adapter.channels(space_of(slack))

        assert [(each.name, each.readers, each.joined) for each in listed] == [
            ("acme", Readers(Audience.EXTERNAL), True),
            ("general", PUBLIC, True),
            ("legal", PRIVATE, True),
            ("random", PUBLIC, False),
        ]
        assert await adapter.channels(Space.parse("slack:TOTHER")) == []


async def test_slack_is_read_page_by_page_past_a_rate_limit_and_then_remembered():
    async with Slack() as slack:
        for number in range(1_200):
            slack.add_channel(f"client-{number}")
        adapter = adapter_for(slack)
        slack.fail("conversations.list", 500)
        with pytest.raises(LookupFailed):
            await adapter.channels(space_of(slack))
        slack.fail("conversations.list", 429, retry_after=0)

        assert len(await adapter.channels(space_of(slack))) == 1_201
        assert len(await adapter.channels(space_of(slack))) == 1_201
        assert len(slack.called("conversations.list")) == 4


async def test_discord_lists_the_same_with_a_session_and_without():
    async with Discord() as chat:
        clients = chat.add_channel("Clients", "category")
        acme = chat.add_channel("acme", "private", category=clients)
        chat.add_channel("board", "private", joined=False)

        (server,) = await discord_listing.survey(chat.token, chat.env()["DISCORD_API_URL"])

        assert not chat.connections
        assert [(each.name, each.readers) for each in server.channels] == [
            ("general", PUBLIC),
            ("acme", PRIVATE),
        ]
        assert server.channels[1].category.name == "Clients"
        assert list(map(str, server.channels[1].chain)) == [
            f"discord:{chat.id}/{acme.id}",
            f"discord:{chat.id}/category:{clients.id}",
            f"discord:{chat.id}",
        ]
        async with started(chat) as bot:
            await bot.connected()
            assert await bot.adapter.channels(bot.space) == server.channels
            assert await bot.adapter.channels(Space.parse("discord:1")) == []


async def test_the_sandbox_lists_its_channels_and_no_dms():
    adapter = SandboxAdapter()

    names = [channel.name for channel in await adapter.channels(SPACE)]

    assert isinstance(adapter, ListsChannels)
    assert names == ["client-acme", "client-globex", "client-initech", "staff", "random"]
    assert await adapter.channels(Space.parse("slack:T1")) == []
