import json
from pathlib import Path

import pytest
from yarl import URL

from bulkhead.adapters.errors import LookupFailed, Misconfigured
from bulkhead.adapters.slack.setup import diagnose, manifest, manifest_link, workspace
from tests.adapters.slack.harness import api_url, app_of, space_of
from tests.rig.slack_methods import Methods

SCOPES = manifest()["oauth_config"]["scopes"]["bot"]


async def failures(slack, **tokens):
    checks = await diagnose(app_of(slack, **tokens))
    return {check.subject: check.detail for check in checks if not check.ok}


def test_the_link_carries_the_manifest():
    link = URL(manifest_link(manifest()))

    assert link.host == "api.slack.com"
    assert json.loads(link.query["manifest_json"]) == manifest()


def test_the_manifest_names_the_addresses_of_the_modes_chosen():
    over_http = manifest("https://b.example", http=True)
    for_many = manifest("https://b.example", oauth=True)

    assert json.dumps(over_http).count('"https://b.example/slack/events"') == 3
    assert not over_http["settings"]["socket_mode_enabled"]
    assert for_many["oauth_config"]["redirect_urls"] == ["https://b.example/slack/installed"]
    assert for_many["settings"]["socket_mode_enabled"] and "/events" not in json.dumps(for_many)


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        ({"signing_secret": "a" * 32}, "SLACK_SIGNING_SECRET is not used"),
        ({"app_token": "", "signing_secret": "xapp-1"}, "does not look like one"),
        ({"client_id": "1.2"}, "set SLACK_CLIENT_SECRET, and BULKHEAD_PUBLIC_URL"),
        ({"client_id": "A01", "client_secret": "s", "public_url": "https://b"}, "Client ID"),
        ({"client_id": "1.2", "client_secret": "s", "public_url": "http://b"}, "needs https"),
    ],
)
async def test_a_mode_that_is_half_set_up_is_pointed_out(slack, changes, said):
    checks = await diagnose(app_of(slack, **changes))

    (amiss,) = [check for check in checks if check.is_warning or not check.ok]
    assert said in amiss.detail


def test_the_manual_explains_every_scope():
    manual = (Path(__file__).parents[3] / "docs/start/slack.md").read_text()

    assert [scope for scope in SCOPES if f"`{scope}`" not in manual] == []


async def test_a_token_names_its_workspace(slack):
    assert await workspace(f" {slack.bot_token}\n", api_url(slack)) == (space_of(slack), "Rig")

    with pytest.raises(Misconfigured):
        await workspace("xoxb-wrong", api_url(slack))
    slack.fail("auth.test", 500)
    with pytest.raises(LookupFailed):
        await workspace(slack.bot_token, api_url(slack))


async def test_an_app_made_from_the_manifest_passes_and_no_socket_is_opened(slack):
    slack.scopes = SCOPES

    assert await failures(slack) == {}
    assert slack.socket.opened == 0


async def test_each_failure_comes_with_its_mend(slack):
    found = await failures(slack, bot_token="xoxb-wrong", app_token="xapp-wrong")
    assert "OAuth & Permissions" in found["Slack bot token"]
    assert "connections:write" in found["Slack app token"]

    slack.scopes.remove("commands")
    assert "commands" in (await failures(slack))["Slack scopes"]

    slack.fail("*", 503, times=2)
    assert "network" in (await failures(slack))["Slack bot token"]


async def test_an_optional_scope_is_mentioned_and_fails_nothing(slack):
    slack.scopes.remove("reactions:write")

    checks = await diagnose(app_of(slack))

    assert all(check.ok for check in checks)
    assert any("reactions:write" in check.detail for check in checks)


@pytest.mark.parametrize(
    ("whose", "said"),
    [({"bot_id": None}, "not a bot's token"), ({"is_enterprise_install": True}, "/slack/install")],
    ids=["a person's", "an organisation's"],
)
async def test_a_token_that_works_but_is_of_the_wrong_kind_fails(slack, monkeypatch, whose, said):
    usual = Methods(slack).auth_test({})
    monkeypatch.setattr(Methods, "auth_test", lambda *_: usual | whose)

    assert said in (await failures(slack))["Slack bot token"]


async def test_a_refusal_for_another_reason_does_not_blame_the_token(slack):
    slack.fail("auth.test", 200, error="team_added_to_org")

    with pytest.raises(LookupFailed, match="team_added_to_org"):
        await workspace(slack.bot_token, api_url(slack))
