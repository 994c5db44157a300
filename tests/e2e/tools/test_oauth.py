"""`connect`, against the SDK's own authorization server."""

import re
import time
from contextlib import AsyncExitStack, asynccontextmanager
from secrets import token_hex

import aiohttp
import pytest
from mcp.server.auth.provider import (
    AccessToken,
    AuthorizationCode,
    RefreshToken,
    construct_redirect_uri,
)
from mcp.server.auth.settings import AuthSettings, ClientRegistrationOptions, RevocationOptions
from mcp.shared.auth import OAuthToken

from bulkhead.gateway.web.server import build_app, listening
from tests.cli.shell import free_address
from tests.databases import on_postgres_too
from tests.e2e.tools.steps import OPS, listener, press, results, said, serving, slack_only
from tests.e2e.tools.tracker import Tracker
from tests.rig import tool_call

pytestmark = slack_only

LOOKUP = tool_call("tracker_lookup", ticket="T-1")


class Accounts:
    """Whoever comes is signed in at once."""

    def __init__(self):
        self.clients, self.codes, self.access, self.refresh = {}, {}, {}, {}
        self.issued = []

    async def get_client(self, client_id):
        return self.clients.get(client_id)

    async def register_client(self, client):
        self.clients[client.client_id] = client

    async def authorize(self, client, params):
        code, given = token_hex(), params.model_dump(exclude={"state", "scopes"})
        self.codes[code] = AuthorizationCode(
            code=code, scopes=[], expires_at=time.time() + 600, client_id=client.client_id, **given
        )
        return construct_redirect_uri(str(params.redirect_uri), code=code, state=params.state)

    async def load_authorization_code(self, client, code):
        return self.codes.pop(code, None)

    async def load_refresh_token(self, client, token):
        return self.refresh.get(token)

    async def load_access_token(self, token):
        return self.access.get(token)

    async def exchange_authorization_code(self, client, grant, scopes=None):
        access, refresh = token_hex(), token_hex()
        facts = {"client_id": client.client_id, "scopes": [], "resource": grant.resource}
        self.access[access] = AccessToken(token=access, **facts)
        self.refresh[refresh] = RefreshToken(token=refresh, **facts)
        self.issued += [access, refresh]
        return OAuthToken(access_token=access, refresh_token=refresh, expires_in=3600)

    exchange_refresh_token = exchange_authorization_code

    async def revoke_token(self, token):
        self.access.pop(token.token, None)
        self.refresh.pop(token.token, None)


@pytest.fixture
async def guarded(world):
    opened, url = listener()
    accounts, address = Accounts(), free_address()
    auth = AuthSettings(
        issuer_url=url,
        resource_server_url=f"{url}/mcp",
        validate_token_resource=True,
        client_registration_options=ClientRegistrationOptions(enabled=True),
        revocation_options=RevocationOptions(enabled=True),
    )
    tracker = Tracker(auth=auth, auth_server_provider=accounts)
    tracker.accounts = accounts
    world.apply(f"""
        bindings = [{{ place = "{world.space}/dms", profile = "ops" }}]
        tool_servers.tracker = {{ url = "{url}/mcp", oauth = true }}
        {OPS}
    """)

    async def restart_gateway():
        await site.aclose()
        await world.restart(http=address, public_url=f"http://{address}/")
        await site.enter_async_context(listening(build_app(world.gateway), address))

    tracker.restart_gateway = restart_gateway
    async with serving(tracker, opened), AsyncExitStack() as site:
        await restart_gateway()
        yield tracker
        await world.stop()


@asynccontextmanager
async def browser():
    async with aiohttp.ClientSession(cookie_jar=aiohttp.CookieJar(unsafe=True)) as session:
        yield session


async def link_for(world, user, place):
    reply = await world.command(user, place, "connect", server="Tracker")
    return re.search(r"http://[\w.:]+/connect/[\w-]+", str(reply.posts[0].body))[0]


async def sign_in(link):
    async with browser() as session:
        return await (await session.post(link)).text()


@on_postgres_too
async def test_a_person_connects_their_own_compartment(world, member, guarded):
    dm, other, accounts = await world.dm(member), world.person(), guarded.accounts
    assert "connect tracker" in said(await world.ask(member, dm))

    link = await link_for(world, member, dm)
    async with browser() as preview:
        assert member.name in await (await preview.get(link)).text()
    assert "Connected tracker" in await sign_in(link)
    assert "no longer works" in await sign_in(link)
    await world.ask(member, dm, "", LOOKUP)
    await world.ask(other, await world.dm(other), "", LOOKUP)
    assert [token for _, _, token in guarded.uses] == list(accounts.access)

    accounts.access.clear()
    renewed = await world.ask(member, dm, "", tool_call("tracker_echo"))
    assert results(renewed) == ["you sent Bearer [secret]"] and len(accounts.issued) == 4
    assert not any(world.stored(token) or world.model.saw(token) for token in accounts.issued)

    assert "not connected" in await world.command(
        other, await world.dm(other), "disconnect tracker"
    )
    assert "has revoked them" in await world.command(member, dm, "disconnect tracker")
    assert accounts.issued[-1] not in accounts.refresh
    assert "connect tracker" in results(await world.ask(member, dm, "", LOOKUP))[0]


async def test_a_team_is_connected_by_an_admin_whose_rights_still_hold(world, member, guarded):
    room = await world.channel("ops", compartment="acme")
    assert "Only an admin" in await world.command(member, room, "connect tracker")

    late = await link_for(world, world.admin, room)
    await world.command(world.admin, room, "bind", profile="ops", compartment="globex")
    assert "changed meanwhile" in await sign_in(late) and not guarded.accounts.issued

    assert "Connected" in await sign_in(await link_for(world, world.admin, room))
    assert "went well" in results(await world.ask(member, room, "", LOOKUP))[0]
    assert "Only an admin" in await world.command(member, room, "disconnect tracker")

    guarded.accounts.access.clear()
    guarded.accounts.refresh.clear()
    assert "needs `connect tracker`" in said(await world.ask(member, room, "", LOOKUP))


async def test_only_the_browser_that_began_can_finish(world, guarded):
    link = await link_for(world, world.admin, await world.channel("ops"))

    async with browser() as ours, browser() as theirs:
        forged = await theirs.post(link, headers={"Sec-Fetch-Site": "cross-site"})
        sign_in_page = (await ours.post(link, allow_redirects=False)).headers["Location"]
        tricked = await theirs.get(sign_in_page)
        assert (forged.status, tricked.status, guarded.accounts.issued) == (403, 404, [])

        assert "Connected" in await (await ours.get(sign_in_page)).text()


async def test_a_link_and_a_sign_in_under_way_outlive_a_restart(world, member, guarded):
    room = await world.channel("ops")
    link = await link_for(world, world.admin, room)

    await guarded.restart_gateway()
    async with browser() as session:
        sign_in_page = (await session.post(link, allow_redirects=False)).headers["Location"]
        await guarded.restart_gateway()
        assert "Connected" in await (await session.get(sign_in_page)).text()

    assert "went well" in results(await world.ask(member, room, "", LOOKUP))[0]
    await guarded.restart_gateway()
    assert "no longer works" in await sign_in(link)


@pytest.mark.parametrize("verb", ["compartment offboard", "erase"])
async def test_leaving_revokes_the_leavers_tokens_and_no_others(world, guarded, verb):
    for name in "acme", "globex":
        await sign_in(
            await link_for(world, world.admin, await world.channel("ops", compartment=name))
        )
    ours, theirs = guarded.accounts.refresh

    question = await world.command(world.admin, world.chat.general, f"{verb} acme")
    assert ours in guarded.accounts.refresh

    assert "Revoked 1 sign-in" in await press(world, world.admin, question, "Confirm")
    assert list(guarded.accounts.refresh) == [theirs]


async def test_a_token_that_cannot_be_revoked_is_reported_and_deleted(world, member, guarded):
    await sign_in(await link_for(world, member, await world.dm(member)))
    await guarded.stop()

    line = f"person offboard {world.chat.mention(member)}"
    question = await world.command(world.admin, world.chat.general, line)

    told = await press(world, world.admin, question, "Confirm")
    assert "Offboarded" in told and "1 sign-in to `tracker` could not be revoked" in told
    assert "sign_in.abandon" in [entry.action for entry in world.audit()]
    assert not world.stored("oauth/tracker/")
