import json
from pathlib import Path

import pytest
from yarl import URL

from bulkhead.adapters.errors import LookupFailed, Misconfigured
from bulkhead.adapters.slack.setup import diagnose, manifest, manifest_link, workspace
from tests.adapters.slack.harness import api_url, space_of

SCOPES = manifest()["oauth_config"]["scopes"]["bot"]


async def failures(slack, **tokens):
    given = {"bot_token": slack.bot_token, "app_token": slack.app_token} | tokens
    checks = await diagnose(**given, api_url=api_url(slack))
    return {check.subject: check.detail for check in checks if not check.ok}


def test_the_link_carries_the_manifest():
    link = URL(manifest_link())

    assert link.host == "api.slack.com"
    assert json.loads(link.query["manifest_json"]) == manifest()


def test_the_manual_explains_every_scope():
    manual = (Path(__file__).parents[3] / "docs" / "slack.md").read_text()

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

    checks = await diagnose(slack.bot_token, slack.app_token, api_url(slack))

    assert all(check.ok for check in checks)
    assert any("reactions:write" in check.detail for check in checks)
