"""What `bulkhead init` asks, and what it does with the answers."""

from dataclasses import replace

from bulkhead.adapters.discord import questions, setup
from bulkhead.adapters.discord.settings import DiscordSettings
from bulkhead.adapters.spec import Found
from bulkhead.routing.places import Space
from tests.adapters.terminal import Operator

CONNECT = ("Connect a Discord server?", True)


async def init(chat, operator, token=None):
    settings = DiscordSettings(DISCORD_TOKEN=token, DISCORD_API_URL=chat.env()["DISCORD_API_URL"])
    return await operator.goes_through(lambda terminal: questions.connect(settings, terminal, ()))


async def test_a_token_that_is_set_but_refused_is_asked_for_anew(chat):
    staff = chat.add_role("staff")
    operator = Operator(
        CONNECT, ("Try again?", True), ("Bot token", chat.token), ("Which roles", ["staff"])
    )

    found = await init(chat, operator, "wrong")

    assert found == [Found(Space.parse(f"discord:{chat.id}"), "Rig", (staff.id,))]
    assert operator.saved == {"DISCORD_TOKEN": chat.token}
    assert "Reset Token" in operator.shown and "Make an application" not in operator.shown


async def test_it_looks_again_once_the_bot_has_been_invited(chat):
    server, chat.id = chat.id, "0"  # The double lists only servers with a higher id.

    def invite():
        chat.id = server
        return True

    operator = Operator(CONNECT, ("look again?", invite), ("Which roles", []))

    assert await init(chat, operator, chat.token) == [
        Found(Space.parse(f"discord:{server}"), "Rig")
    ]
    assert operator.shown.count("The bot is in no server") == 1


async def test_an_operator_who_will_invite_it_later_keeps_the_token(chat):
    chat.id = "0"
    operator = Operator(CONNECT, ("Bot token", chat.token), ("look again?", False))

    assert await init(chat, operator) == []
    assert operator.saved == {"DISCORD_TOKEN": chat.token}


async def test_of_several_servers_only_those_chosen_are_enrolled(chat, monkeypatch):
    application = await setup.inspect(chat.token, chat.env()["DISCORD_API_URL"])
    (ours,) = application.servers
    strangers = replace(ours, space=Space.parse("discord:78"), name="Strangers")

    async def in_both(token, api_url):
        return replace(application, servers=(strangers, ours))

    monkeypatch.setattr(setup, "inspect", in_both)
    operator = Operator(CONNECT, ("Which servers", ["Rig"]), ("staff in Rig", ["@everyone"]))

    assert await init(chat, operator, chat.token) == [Found(ours.space, "Rig", (chat.id,))]
    assert operator.offered[0] == ["Strangers", "Rig"]
