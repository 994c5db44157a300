"""Workspaces that have installed the app, behind one socket."""

import asyncio
import gc
from datetime import UTC, datetime

import pytest

from bulkhead.adapters.errors import LookupFailed, RateLimited, Rejected
from bulkhead.adapters.grants import Grant, Installation
from bulkhead.adapters.protocol import Post
from bulkhead.adapters.slack import many_workspaces
from bulkhead.adapters.slack.adapter import SlackAdapter
from bulkhead.adapters.slack.workspaces import Client
from bulkhead.routing.suspensions import Cause
from tests.adapters.slack.harness import (
    KeptGrants,
    Recorder,
    address_of,
    app_of,
    deliver,
    handled,
    running,
    space_of,
)
from tests.rig import SlackApp, until

HELLO = Post(key="k", text="hello")
OAUTH = {"client_id": SlackApp.client_id, "client_secret": SlackApp.client_secret}
UNINSTALLED = {"type": "app_uninstalled"}


@pytest.fixture
async def app():
    async with SlackApp() as double:
        yield double


@pytest.fixture
def grants():
    return KeptGrants()


@pytest.fixture
def acme(app, grants):
    return install(app.add_workspace("T0ACME"), grants)


@pytest.fixture
def globex(app, grants):
    return install(app.add_workspace("T0GLOBEX"), grants)


@pytest.fixture
def adapter(acme, grants):
    return SlackAdapter(app_of(acme, bot_token="", **OAUTH), grants)


def install(workspace, grants):
    installation = Installation(space=space_of(workspace), bot_user=workspace.bot.id)
    grants.kept[installation.space] = Grant(installation, workspace.bot_token, datetime.now(UTC))
    return workspace


def general(workspace):
    return address_of(workspace, workspace.general)


def in_shared_channel(named, outer, text):
    event = {"type": "message", "channel": "C0SHARED", "user": "U1", "text": text}
    payload = named.wire.callback(event | {"ts": named.new_ts()}, None, None)
    return payload | {"team_id": outer.id, "is_ext_shared_channel": True}


async def test_each_workspace_is_served_with_its_own_token(acme, globex, adapter, gateway):
    await acme.say(acme.owner, acme.general, "hello", files={"a.txt": b"acme's"})
    await globex.say(globex.owner, globex.general, f"<@{acme.bot.id}> hello", mention=False)
    await until(lambda: len(gateway.messages) == 3)
    ours, theirs = (
        next(m for m in gateway.messages if m.address.space == w.id) for w in (acme, globex)
    )

    assert ours.mentions_bot and not theirs.mentions_bot
    assert await adapter.download(ours.attachments[0], 100) == b"acme's"
    await adapter.send(ours.address, HELLO)
    assert (await adapter.identify(space_of(acme), acme.owner.id)).is_platform_admin
    assert len(acme.posts) == 1 and not globex.calls

    assert not (await adapter.identify(space_of(globex), acme.owner.id)).is_platform_admin
    assert adapter.edit_allowance(ours.address) != adapter.edit_allowance(theirs.address)


async def test_a_workspace_that_has_not_installed_it_causes_no_call(app, acme, adapter, gateway):
    stranger = app.add_workspace("T0STRANGER")
    await stranger.dm(stranger.owner, "hello")
    await handled(stranger)

    with pytest.raises(Rejected):
        await adapter.send(general(stranger), HELLO)
    with pytest.raises(LookupFailed):
        await adapter.identify(space_of(stranger), stranger.owner.id)
    assert not (gateway.messages or acme.calls or stranger.calls)


async def test_a_shared_channels_event_reaches_those_that_slack_lists(app, acme, globex, gateway):
    app.also_see = [acme]
    await deliver(acme, "events_api", in_shared_channel(acme, globex, "one"))
    assert [m.address.space for m in gateway.messages] == [acme.id]

    app.also_see = [acme, globex]
    await deliver(acme, "events_api", in_shared_channel(acme, globex, f"<@{globex.bot.id}> two"))
    heard = [(m.address.space, m.mentions_bot) for m in gateway.messages[1:]]
    assert heard == [(acme.id, False), (globex.id, True)]


async def test_an_organisations_event_is_not_taken_for_a_workspaces(acme, grants, gateway):
    whole = [{"enterprise_id": "E1", "team_id": None, "is_enterprise_install": True}]
    payload = acme.wire.callback(UNINSTALLED, None, None)

    await deliver(acme, "events_api", payload | {"authorizations": whole, "event_time": 2**32})

    assert not grants.withdrawn


async def test_events_keep_their_order_while_a_token_is_fetched(acme, gateway):
    for number in range(20):
        acme.post(acme.owner, acme.general, {"text": str(number)})
    await handled(acme)

    assert [message.text for message in gateway.messages] == [str(n) for n in range(20)]


@pytest.mark.parametrize("announced", [True, False])
async def test_a_dead_token_is_withdrawn_and_the_rest_go_on(
    app, acme, globex, grants, adapter, gateway, announced
):
    await adapter.send(general(acme), HELLO)
    app.revoke(acme)
    if announced:
        await acme.emit(UNINSTALLED)
        await handled(acme)
    with pytest.raises(Rejected):
        await adapter.send(general(acme), HELLO)

    assert grants.withdrawn == [(acme.id, Cause.UNINSTALLED if announced else Cause.TOKEN_REVOKED)]
    assert await adapter.installed_in() == {space_of(globex)}
    assert await adapter.send(general(globex), HELLO) and await adapter.is_connected()


async def test_an_old_uninstall_sent_again_spares_the_new_installation(app, acme, grants, gateway):
    app.revoke(acme)
    await acme.emit(UNINSTALLED)
    await handled(acme)
    install(acme, grants)

    await deliver(acme, "events_api", acme.envelopes[0].payload)

    assert len(grants.withdrawn) == 1 and space_of(acme) in grants.kept


async def test_a_token_refused_for_its_address_is_kept(acme, grants, adapter):
    acme.bot_token = "xoxb-another"

    with pytest.raises(Rejected, match="invalid_auth"):
        await adapter.send(general(acme), HELLO)
    assert not grants.withdrawn


async def test_a_worker_serves_what_is_installed_after_it_starts(app, acme, grants, adapter):
    worker, later = asyncio.create_task(adapter.run_without_events()), app.add_workspace("T0LATER")
    with pytest.raises(Rejected):
        await adapter.send(general(later), HELLO)
    await adapter.send(general(acme), HELLO)

    install(later, grants)
    app.revoke(acme)
    install(acme, grants)
    await asyncio.gather(*(adapter.send(general(each), HELLO) for each in (later, acme, acme)))

    assert (len(later.posts), len(acme.posts)) == (1, 3) and not grants.withdrawn
    assert await adapter.is_connected() and not app.socket.opened
    worker.cancel()
    await asyncio.gather(worker, return_exceptions=True)


async def test_while_the_tokens_are_out_of_reach_nothing_is_lost(acme, grants, adapter, gateway):
    grants.failure = LookupFailed("the database is out of reach")

    await acme.dm(acme.owner, "hello")
    assert "try again" in await acme.slash(acme.owner, acme.general, "bulkhead help")
    with pytest.raises(RateLimited):
        await adapter.send(general(acme), HELLO)
    assert len(acme.unacked) == 1

    grants.failure = None
    await acme.redeliver()
    await handled(acme)
    assert len(gateway.messages) == 1


async def test_the_bot_token_serves_its_workspace_and_may_die_alone(app, acme, grants):
    home = app.add_workspace("T0HOME")
    adapter = SlackAdapter(app_of(home, **OAUTH), grants)
    assert await adapter.installed_in() == {space_of(acme), space_of(home)}
    await adapter.send(general(home), HELLO)

    restarted = SlackAdapter(app_of(home, **OAUTH), grants)
    app.revoke(home)
    with pytest.raises(Rejected):
        await adapter.send(general(home), HELLO)

    assert grants.withdrawn == [(home.id, Cause.TOKEN_REVOKED)]
    async with running(restarted, Recorder()):
        assert await adapter.installed_in() == await restarted.installed_in() == {space_of(acme)}


async def test_only_so_many_workspaces_are_held_in_memory(app, acme, grants, monkeypatch):
    monkeypatch.setattr(many_workspaces, "CLIENTS_KEPT", 3)
    adapter = SlackAdapter(app_of(acme, bot_token="", **OAUTH), grants)
    workspaces = [install(app.add_workspace(f"T0MANY{n}"), grants) for n in range(10)]

    for workspace in workspaces * 2:
        await adapter.send(general(workspace), HELLO)

    gc.collect()
    clients = [each for each in gc.get_objects() if isinstance(each, Client)]
    held = [c for c in clients if c.workspace.api.client.base_url.startswith(app.url)]
    assert len(held) == 3 and all(len(workspace.posts) == 2 for workspace in workspaces)
