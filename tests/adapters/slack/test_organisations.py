"""An Enterprise Grid organisation, whose one token opens each workspace that has the app."""

from datetime import UTC, datetime

import pytest

from bulkhead.adapters.grants import Grant, Installation
from bulkhead.adapters.slack.api import Api, Declined
from bulkhead.adapters.slack.many_workspaces import ManyWorkspaces
from bulkhead.adapters.slack.organisations import Organisations
from bulkhead.routing.ids import Platform
from bulkhead.routing.places import Space
from bulkhead.routing.suspensions import Cause
from tests.adapters.slack.harness import KeptGrants, api_url, app_of
from tests.rig.slack_methods import Methods

GROUP = Space(Platform.SLACK, "E0GROUP")
LONG_AFTER = 2**32


@pytest.fixture
def teams(monkeypatch):
    """The workspaces that the app is added to. Slack lists them one to a page."""
    listed = ["T0ACME", "T0GLOBEX"]

    def page(methods, args):
        at = int(args.get("cursor") or 0)
        cursor = str(at + 1) if at + 1 < len(listed) else ""
        return {"teams": [{"id": listed[at]}], "response_metadata": {"next_cursor": cursor}}

    monkeypatch.setattr(Methods, "auth_teams_list", page, raising=False)
    return listed


@pytest.fixture
def grants():
    return KeptGrants()


@pytest.fixture
def grant(slack):
    installation = Installation(space=GROUP, bot_user=slack.bot.id, organisation=GROUP)
    return Grant(installation, slack.bot_token, datetime.now(UTC))


@pytest.fixture
def api(slack):
    return Api("", api_url(slack))


@pytest.fixture
async def workspaces(slack, api, teams, grants, grant):
    many = ManyWorkspaces(api, app_of(slack, bot_token=""), grants)
    await many.keep(grant)
    return many


def event(kind, **fields):
    named = {"enterprise_id": GROUP.id, "team_id": None, "is_enterprise_install": True}
    return {"authorizations": [named], "event": {"type": kind, **fields}, "event_time": LONG_AFTER}


async def test_installing_again_drops_the_workspaces_that_have_lost_the_app(
    workspaces, teams, grants, grant
):
    assert await workspaces.find("T0ACME") and await workspaces.find("T0GLOBEX")
    teams[:] = ["T0ACME", "T0INITECH"]

    await workspaces.keep(grant)

    assert grants.withdrawn == [("T0GLOBEX", Cause.UNINSTALLED)]
    assert await workspaces.find("T0INITECH") and not await workspaces.find("T0GLOBEX")


async def test_only_the_loss_of_the_bots_token_ends_the_installation(workspaces, grants):
    await workspaces.follow_organisation(event("tokens_revoked", tokens={"oauth": ["U1"]}))
    assert await workspaces.find("T0ACME") and not grants.withdrawn

    await workspaces.follow_organisation(event("tokens_revoked", tokens={"bot": ["U2"]}))

    assert grants.withdrawn == [(GROUP.id, Cause.TOKEN_REVOKED)]
    assert not await workspaces.find("T0ACME")


async def test_it_cannot_take_the_app_from_a_workspace_outside_it(workspaces, grants):
    outside = Installation(space=Space(Platform.SLACK, "T0OUTSIDE"), bot_user="U2")
    await workspaces.keep(Grant(outside, "xoxb-its-own", datetime.now(UTC)))
    named = ["T0OUTSIDE", "T0UNKNOWN", "T0GLOBEX"]

    await workspaces.follow_organisation(event("team_access_revoked", team_ids=named))

    assert grants.withdrawn == [("T0GLOBEX", Cause.UNINSTALLED)]
    assert await workspaces.find("T0OUTSIDE")


async def test_a_refusal_that_is_not_about_the_token_is_no_verdict(
    slack, api, teams, grants, grant
):
    organisations = Organisations(api, grants)
    assert await organisations.still_opens(grant)

    slack.fail("auth.teams.list", 200, error="token_revoked")
    assert not await organisations.still_opens(grant)

    slack.fail("auth.teams.list", 200, error="access_denied")
    with pytest.raises(Declined):
        await organisations.still_opens(grant)
