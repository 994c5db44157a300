"""Installations that outlive a process, cover a Grid organisation, or have tokens that expire."""

import asyncio
from datetime import timedelta

import pytest

from bulkhead.adapters.errors import LookupFailed, Rejected
from bulkhead.adapters.protocol import Post
from bulkhead.adapters.slack import rotation
from bulkhead.adapters.slack.adapter import SlackAdapter
from bulkhead.gateway.base.settings import Settings
from bulkhead.gateway.db.queries import installations
from bulkhead.gateway.services.secrets.grants import StoredGrants, reseal
from bulkhead.gateway.services.secrets.keyring import Keyring
from bulkhead.routing.envelopes import Address, Conversation
from bulkhead.routing.suspensions import Cause
from tests.adapters.slack.harness import address_of, deliver, space_of
from tests.cli.test_slack_installations import ask, browser, causes, enrol, installed
from tests.cli.test_slack_installations import site as site
from tests.databases import dump, on_postgres_too
from tests.rig import SlackApp

HELLO = Post(key="k", text="hello")
WHOLE = {"enterprise_id": SlackApp.organisation_id, "team_id": None, "is_enterprise_install": True}


@pytest.fixture
def grants(shell, database):
    return StoredGrants(database, Keyring(shell.folder / "home"))


def another_process(grants):
    return SlackAdapter(Settings().slack, grants)


async def tell_organisation(workspace, event, **outer):
    payload = workspace.wire.callback(event, None, None) | {"authorizations": [WHOLE]}
    await deliver(workspace, "events_api", payload | outer)


async def test_an_installation_is_finished_by_another_process(site, grants, database):
    acme = site.app.add_workspace("T0ACME")
    async with browser() as visitor:
        back = await site.way_back(visitor, acme)
        (cookie,) = visitor.cookie_jar
    assert cookie.value not in dump(database)

    await another_process(grants).installer.finish(back.partition("?")[2], cookie.value)

    assert installed(database) == [acme.id]


async def test_states_expire_and_strangers_cannot_pile_them_up(grants, monkeypatch):
    monkeypatch.setattr(installations, "STATES_KEPT", 2)
    await grants.keep_state("late", timedelta(0))
    assert not await grants.take_state("late")

    for minutes, state in enumerate("abc", 1):
        await grants.keep_state(state, timedelta(minutes=minutes))

    assert [await grants.take_state(state) for state in "abcc"] == [False, True, True, False]


async def test_an_organisations_workspaces_come_and_go(site, shell, database, model, grants):
    acme, globex = site.app.add_workspace("T0ACME"), site.app.add_workspace("T0GLOBEX")
    model.respond = lambda prompt: "An answer."
    site.app.organisation = [acme]
    assert "add the app to workspaces" in (await site.install(acme))[1]
    await enrol(shell, acme, "acme")
    callback = acme.wire.callback
    acme.wire.callback = lambda *given: callback(*given) | {"authorizations": [WHOLE]}
    assert await ask(acme, "hello") == "An answer."
    assert acme.called("users.info")[0].args["team_id"] == acme.id

    granted = {"type": "team_access_granted", "team_ids": [globex.id]}
    site.app.organisation = [acme, globex]
    await tell_organisation(acme, granted)
    waiting = await shell.run_beside_doubles("installation list --waiting")
    assert globex.id in waiting and SlackApp.organisation_id not in waiting

    # The one token opens both, and a channel is still only its own workspace's.
    adapter, ours = another_process(grants), address_of(acme, acme.general)
    assert (await adapter.locate(ours)).kind is Conversation.CHANNEL
    theirs = Address(ours.platform, globex.id, ours.channel)
    assert (await adapter.locate(theirs)).kind is Conversation.UNKNOWN

    revoked = granted | {"type": "team_access_revoked"}
    await tell_organisation(acme, revoked, event_time=1)
    assert globex.id in installed(database), "an old event, sent again"
    site.app.organisation = [acme]
    await tell_organisation(acme, revoked)
    assert installed(database) == [SlackApp.organisation_id, acme.id]

    site.app.revoke(acme)
    await tell_organisation(acme, {"type": "app_uninstalled"})
    assert not installed(database) and causes(database, acme) == [Cause.UNINSTALLED]


async def test_an_organisations_event_reaches_no_workspace_outside_it(site, shell, database, model):
    acme, globex = site.app.add_workspace("T0ACME"), site.app.add_workspace("T0GLOBEX")
    site.app.organisation = [acme]
    for workspace in (acme, globex):
        await site.install(workspace)
    await enrol(shell, globex, "globex")
    await ask(globex, "hello")
    dm = globex.dm_channel(globex.owner)

    message = {"type": "message", "channel": dm.id, "user": globex.owner.id, "text": "kumquat"}
    await tell_organisation(globex, message | {"ts": globex.new_ts()})

    assert "hello" in dump(database) and "kumquat" not in dump(database)


@on_postgres_too
async def test_a_token_is_renewed_once_with_no_event_and_outlives_a_change_of_keys(
    site, shell, grants, database
):
    acme = site.app.add_workspace("T0ACME")
    site.app.token_seconds = 60
    await site.install(acme)
    site.app.token_seconds = 43_200
    with database.transaction(read_only=True) as tx:
        before = tx.installations.of(space_of(acme))
    workers, general = [another_process(grants) for _ in range(3)], address_of(acme, acme.general)

    await asyncio.gather(*(each.send(general, HELLO) for each in workers[:1] * 3))
    with database.transaction() as tx:
        reseal(tx, Keyring(shell.folder / "home"), before)
    await asyncio.gather(*(each.send(general, HELLO) for each in workers[1:]))

    assert len(acme.posts) == 5 and site.app.app_calls.count("oauth.v2.access") == 2
    kept = await grants.of(space_of(acme))
    assert kept.token == acme.bot_token and kept.refresh_token in site.app.refresh_tokens
    assert kept.refresh_token not in dump(database)
    claims = [grants.claim_renewal(kept, timedelta(minutes=1)) for _ in workers]
    assert sorted(await asyncio.gather(*claims)) == [False, False, True]


@on_postgres_too
async def test_only_a_token_beyond_renewal_is_given_up(site, shell, grants, database, monkeypatch):
    monkeypatch.setattr(rotation, "_CLAIM", timedelta(0))
    acme = site.app.add_workspace("T0ACME")
    general = address_of(acme, acme.general)
    await enrol(shell, acme, "acme")
    site.app.token_seconds = 600
    await site.install(acme)
    site.app.refresh_tokens.clear()
    assert await another_process(grants).send(general, HELLO), "it has not expired yet"

    site.app.token_seconds = -1
    await site.install(acme)
    site.app.client_secret = "another"
    with pytest.raises(LookupFailed, match="expired"):
        await another_process(grants).locate(general)
    assert installed(database) == [acme.id]

    del site.app.client_secret
    site.app.refresh_tokens.clear()
    with pytest.raises(Rejected):
        await another_process(grants).send(general, HELLO)
    assert causes(database, acme) == [Cause.TOKEN_REVOKED]
