"""A gateway that workspaces install, from the browser to the operator's shell."""

import asyncio
from contextlib import asynccontextmanager
from dataclasses import dataclass

import aiohttp
import pytest
from aiohttp.test_utils import TestServer
from dotenv import dotenv_values

from bulkhead.adapters.errors import LookupFailed
from bulkhead.gateway.app.gateway import Gateway
from bulkhead.gateway.base.settings import Settings
from bulkhead.gateway.services.secrets.grants import StoredGrants
from bulkhead.gateway.services.secrets.keyring import Keyring
from bulkhead.gateway.web.server import build_app
from bulkhead.routing.places import Space
from bulkhead.routing.suspensions import Cause
from tests.cli.shell import free_address, space_of
from tests.databases import dump
from tests.rig import SlackApp, until


@dataclass
class Site:
    app: SlackApp
    url: str

    async def install(self, workspace):
        self.app.installing = workspace
        async with browser() as visitor:
            return await visit(visitor, f"{self.url}/slack/install")

    async def way_back(self, visitor, workspace):
        """Consent, and stop short of the address that Slack sends the browser back to."""
        self.app.installing, url = workspace, f"{self.url}/slack/install"
        for _ in range(2):
            async with visitor.get(url, allow_redirects=False) as response:
                url = response.headers["Location"]
        return url


@pytest.fixture
async def site(shell, database, model, monkeypatch):
    async with SlackApp() as app, serving(app, shell, database, model, monkeypatch) as url:
        yield Site(app, url)


@asynccontextmanager
async def serving(app, shell, database, model, monkeypatch):
    address = free_address()
    url = f"http://{address}"
    app.request_url = f"{url}/slack/events"
    ours = {
        "SLACK_SIGNING_SECRET": app.signing_secret,
        "BULKHEAD_PUBLIC_URL": url,
        "BULKHEAD_MODEL": f"openai-chat:{model.name}",
    }
    for name, value in (app.env() | model.env() | shell.env | ours).items():
        monkeypatch.setenv(name, value)
    gateway, stop = Gateway(Settings(), database), asyncio.Event()
    async with TestServer(build_app(gateway), port=int(address.partition(":")[2])):
        running = asyncio.create_task(gateway.run(stop))
        await until(lambda: gateway.runtime.adapters["slack"].http.is_connected, 30)
        yield url
        stop.set()
        assert await running


def browser():
    return aiohttp.ClientSession(cookie_jar=aiohttp.CookieJar(unsafe=True))


async def visit(visitor, url):
    async with visitor.get(url) as response:
        return response.status, await response.text()


async def enrol(shell, workspace, tenant):
    space = space_of(workspace)
    shell.write(
        "tenant.toml",
        f'tenant = "{tenant}"\nspaces = ["{space}"]\nprofiles.help.persona = "Serve {tenant}."\n'
        f'bindings = [{{ place = "{space}/dms", profile = "help" }}]',
    )
    await shell.run_beside_doubles("apply tenant.toml")


async def ask(workspace, text):
    """A process's first turn also loads the model library."""
    return await workspace.reply_to(await workspace.dm(workspace.owner, text), timeout=30)


def causes(database, workspace):
    space = Space.parse(space_of(workspace))
    with database.transaction(read_only=True) as tx:
        held = tx.tenant(tx.tenants.of_space(space).id).suspensions.over(space)
    return [each.cause for each in held]


def installed(database):
    with database.transaction(read_only=True) as tx:
        return [each.space.id for each in tx.installations.all()]


async def test_discover_asks_only_the_installed_workspaces_that_are_wanted(site, shell):
    shell.env |= site.app.env()
    acme, globex = site.app.add_workspace("T0ACME"), site.app.add_workspace("T0GLOBEX")
    for workspace, tenant in ((acme, "acme"), (globex, "globex")):
        workspace.add_channel(f"{tenant}-plans")
        await site.install(workspace)
        await enrol(shell, workspace, tenant)

    narrowed = await shell.run_beside_doubles("discover --tenant acme")
    assert "#acme-plans" in narrowed and "globex" not in narrowed
    assert acme.called("conversations.list") and not globex.called("conversations.list")

    assert "#globex-plans" in await shell.run_beside_doubles("discover")


async def test_a_workspace_waits_is_enrolled_leaves_and_returns(site, shell, database, model):
    acme, globex = site.app.add_workspace("T0ACME"), site.app.add_workspace("T0GLOBEX")
    model.respond = lambda prompt: "An answer."
    await site.install(acme)
    await enrol(shell, acme, "acme")
    assert await ask(acme, "The code is kumquat") == "An answer."

    status, page = await site.install(globex)
    assert status == 200 and "slack:T0GLOBEX" in page
    assert "not set up" in await ask(globex, "hello")
    assert "not set up" in await globex.slash(globex.owner, globex.general, "bulkhead bind help")
    waiting = await shell.run_beside_doubles("installation list --waiting")
    assert "T0GLOBEX" in waiting and "T0ACME" not in waiting and len(model.requests) == 1

    await enrol(shell, globex, "globex")
    question = await globex.dm(globex.owner, "What is the code?")
    assert await globex.reply_to(question) == "An answer."
    assert "Serve globex." in model.requests[-1] and "kumquat" not in model.requests[-1]
    await globex.redeliver(question)
    await until(lambda: not globex.unacked)

    site.app.revoke(acme)
    await acme.emit({"type": "app_uninstalled"})
    await until(lambda: not acme.unacked)
    assert installed(database) == [globex.id]
    assert (causes(database, acme), causes(database, globex)) == ([Cause.UNINSTALLED], [])
    assert await ask(globex, "Still there?") == "An answer."

    await site.install(acme)
    assert not causes(database, acme)
    assert await ask(acme, "Back again") == "An answer."
    assert "kumquat" in model.requests[-1] and len(model.requests) == 4
    assert not any(call.error for call in globex.calls)


async def test_a_state_works_once_and_only_in_its_browser(site, database):
    acme = site.app.add_workspace("T0ACME")
    async with browser() as ours, browser() as another:
        back = await site.way_back(ours, acme)
        assert (await visit(another, back))[0] == 400
        await site.way_back(another, acme)
        assert (await visit(another, back))[0] == 400
        assert (await visit(ours, back.replace("state=", "state=x")))[0] == 400
        assert not installed(database) and not site.app.app_calls

        assert [(await visit(ours, back))[0] for _ in range(2)] == [200, 400]
    assert installed(database) == [acme.id] and len(site.app.app_calls) == 1


async def test_what_cannot_be_served_is_refused_plainly(site, database):
    acme = site.app.add_workspace("T0ACME")
    for changes, said in [
        ({"access_token": None}, "granted nothing"),
        ({"scope": "commands"}, "chat:write"),
        ({"ok": False, "error": "bad_redirect_uri"}, "bad_redirect_uri"),
    ]:
        site.app.grant_changes = changes
        status, page = await site.install(acme)
        assert status == 400 and said in page

    assert "cancelled" in (await site.install(None))[1]
    assert not installed(database)


async def test_tokens_are_sealed_and_follow_the_keys(site, shell, database):
    acme, run = site.app.add_workspace("T0ACME"), shell.run_beside_doubles
    site.app.grant_changes = {"team": {"id": acme.id, "name": "<b>Acme\x1b[2J"}}
    assert "<b>" not in (await site.install(acme))[1]
    assert "waiting  '<b>Acme\\x1b[2J'" in await run("installation list")
    assert acme.id in dump(database) and acme.bot_token not in dump(database)

    keyring, space = Keyring(shell.folder / "home"), Space.parse(space_of(acme))
    keyring.add_key()
    assert "Deleted 0 keys" in await run("keys retire")
    assert "encrypts 1 secret" in await run("keys rotate")
    assert "Deleted 2 keys" in await run("keys retire")
    report = await run("doctor")
    assert "opens 1 token" in report and "1 in no tenant" in report

    await enrol(shell, acme, "acme")
    assert "open only with" in await run("backup --out saved.zip")
    await run("installation remove slack:T0ACME")
    assert not installed(database) and causes(database, acme) == [Cause.UNINSTALLED]
    assert "has not installed" in await run("installation remove slack:T0ACME", status=1)

    await site.install(acme)
    keyring.path.unlink()
    assert "FAIL Slack installations: slack:T0ACME" in await run("doctor", status=1)
    with pytest.raises(LookupFailed):
        await StoredGrants(database, keyring).of(space)


async def test_a_token_goes_with_its_own_tenant_and_opens_for_no_other(site, shell, database):
    acme, globex = site.app.add_workspace("T0ACME"), site.app.add_workspace("T0GLOBEX")
    grants = StoredGrants(database, Keyring(shell.folder / "home"))
    ours, theirs = Space.parse(space_of(acme)), Space.parse(space_of(globex))
    for workspace in (acme, globex):
        await site.install(workspace)
        await enrol(shell, workspace, workspace.id.lower())
    old = await grants.of(ours)
    await site.install(acme)

    await grants.withdraw(old, Cause.TOKEN_REVOKED)
    assert (await grants.of(ours)).token == acme.bot_token and not causes(database, acme)

    with database.transaction() as tx:
        stored = tx.installations.of(ours)
        tx.installations.reseal(tx.installations.of(theirs), stored.key_id, stored.sealed)
    with pytest.raises(LookupFailed):
        await grants.of(theirs)

    await shell.run_beside_doubles("erase --tenant t0acme --whole-tenant --yes")
    assert installed(database) == [globex.id]


async def test_init_sets_up_http_and_oauth(shell, slack, model):
    shell.env |= {"SLACK_API_URL": slack.env()["SLACK_API_URL"], **model.env()}
    shell.env["BULKHEAD_PUBLIC_URL"] = "https://bulkhead.example"
    secrets = (SlackApp.signing_secret, SlackApp.client_id, SlackApp.client_secret)

    said = await shell.run_beside_doubles(
        "init",
        *("y", "y", "y", slack.bot_token, *secrets),
        *("n", f"openai-chat:{model.name}", "ours", "", "", "n"),
    )

    assert "bulkhead.example%2Fslack%2Fevents" in said and "example/slack/install\n" in said
    saved = dotenv_values(shell.folder / ".env")
    assert saved["SLACK_CLIENT_ID"] == SlackApp.client_id and "SLACK_APP_TOKEN" not in saved
    report = await shell.run_beside_doubles("doctor")
    assert "https://bulkhead.example/slack/events" in report and not slack.called("apps.*")
