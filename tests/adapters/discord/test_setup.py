"""What `init` and `doctor` learn from Discord."""

from urllib.parse import parse_qs, urlsplit

import pytest

from bulkhead.adapters.discord.setup import diagnose, inspect
from bulkhead.adapters.errors import LookupFailed, Misconfigured
from tests.rig import Permission


@pytest.fixture
def api(chat):
    return chat.env()["DISCORD_API_URL"]


def failures(checks):
    return {check.subject: check.detail for check in checks if not check.ok}


async def test_inspecting_gives_the_invite_link_and_each_servers_roles(chat, api):
    staff = chat.add_role("staff")

    application = await inspect(chat.token, api)

    [server] = application.servers
    assert (str(server.space), server.name) == (f"discord:{chat.id}", "Rig")
    assert list(server.roles.items()) == [
        (staff.id, "staff"),
        (chat.admins.id, "admins"),
        (chat.id, "@everyone"),
    ]
    needed = Permission.VIEW_CHANNEL | Permission.READ_MESSAGE_HISTORY | Permission.ATTACH_FILES
    needed |= Permission.SEND_MESSAGES | Permission.SEND_MESSAGES_IN_THREADS
    assert parse_qs(urlsplit(application.invite_link).query) == {
        "client_id": [chat.bot.id],
        "scope": ["bot applications.commands"],
        "permissions": [str(int(needed))],
    }
    assert chat.gateway.identifies == 0


async def test_inspecting_tells_a_bad_token_from_a_bad_moment(chat, api):
    with pytest.raises(Misconfigured):
        await inspect("wrong", api)

    chat.fail("GET /guilds/*/roles", 503)
    with pytest.raises(LookupFailed):
        await inspect(chat.token, api)


async def test_a_sound_application_passes_every_check(chat, api):
    checks = await diagnose(chat.token, api)

    assert [check.ok for check in checks] == [True] * 4
    assert f"discord:{chat.id}" in checks[-1].detail


async def test_a_token_that_cannot_be_checked_says_why(chat, api):
    assert "Reset Token" in failures(await diagnose("wrong", api))["Discord token"]

    chat.fail("GET /users/@me", 503)
    assert "network" in failures(await diagnose(chat.token, api))["Discord token"]


async def test_each_failure_comes_with_its_mend(chat, api, monkeypatch):
    about = chat.wire.application() | {"interactions_endpoint_url": "https://example.com"}
    monkeypatch.setattr(chat.wire, "application", lambda: about)
    chat.id = "0"  # The double lists only servers with a higher id.

    failed = failures(await diagnose(chat.token, api))

    assert "clear Interactions Endpoint URL" in failed["Discord commands"]
    assert "oauth2/authorize" in failed["Discord servers"]


async def test_without_the_content_intent_it_warns_of_what_is_lost(chat, api):
    chat.privileged_intents = False

    (warning,) = [check for check in await diagnose(chat.token, api) if check.is_warning]

    assert warning.ok and "switch on Message Content Intent" in warning.detail
