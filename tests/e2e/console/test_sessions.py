import re
from datetime import timedelta

import pytest

from bulkhead.gateway.db.queries import console_tokens as passes
from bulkhead.gateway.web.console.sessions import COOKIE
from tests.databases import on_postgres_too

slack_only = pytest.mark.only("slack")


async def link_for(world, user):
    reply = await world.command(user, world.chat.general, "console")
    assert reply.private
    return re.search(r"(https?://[^\s|>)]+?)(/console/sign-in/\w+)", reply).groups()


def let_pass(monkeypatch, **time):
    later = passes.now() + timedelta(**time)
    monkeypatch.setattr(passes, "now", lambda: later)


async def test_a_link_outlasts_a_preview_and_signs_in_once(world, console):
    site, link = await link_for(world, world.admin)
    previewer, admin, latecomer = (console.stranger() for _ in range(3))
    kept = await previewer.request("GET", link)
    assert site == "http://127.0.0.1:8470" and (await previewer.get("")).status == 401

    home = await admin.press(await admin.request("GET", link), "Sign in")

    assert home.url.path == "/console/routes" and "Tenant admin" in home
    for again in (await latecomer.press(kept, "Sign in"), await latecomer.request("GET", link)):
        assert again.status == 404 and "Run /bulkhead console" in again
    (cookie,) = admin.http.cookie_jar
    assert cookie["httponly"] and cookie["samesite"] == "Lax" and cookie["path"] == "/console"
    assert not world.stored(cookie.value) and not world.stored(link.rpartition("/")[2])

    assert "You are signed out" in await admin.press(home, "Sign out")
    latecomer.http.cookie_jar.update_cookies({COOKIE: cookie.value})
    assert (await latecomer.get("/routes")).status == 401


@slack_only
async def test_links_and_sessions_expire_and_neither_passes_for_the_other(
    world, console, monkeypatch
):
    assert "Only an admin" in await world.command(world.person(), world.chat.general, "console")
    _, link = await link_for(world, world.admin)
    admin, other = console.tenant_admin(), console.stranger()
    (cookie,) = admin.http.cookie_jar
    other.http.cookie_jar.update_cookies({COOKIE: link.rpartition("/")[2]})
    assert (await other.get("/routes")).status == 401
    assert (await other.get(f"/sign-in/{cookie.value}")).status == 404
    assert (await other.request("GET", link)).status == 200

    let_pass(monkeypatch, minutes=passes.LINK_MINUTES)
    assert "This link no longer works" in await other.request("POST", link)
    assert (await admin.get("/routes")).status == 200

    let_pass(monkeypatch, hours=passes.SESSION_HOURS)
    assert "You are not signed in" in await admin.get("/routes")


@slack_only
async def test_rights_are_asked_of_the_platform_at_each_request(world, console):
    person = world.person(admin=True)
    admin = console.signed_in(person)
    _, link = await link_for(world, person)
    page = await admin.get("/routes/place", place=f"{world.space}/dms")
    assert "Space admin" in page

    world.chat.fail("users.info", 200, error="fatal_error", times=50)
    unchecked = await console.stranger().request("POST", link)
    assert (unchecked.status, (await admin.get("/routes")).status) == (503, 503)
    world.chat.faults.clear()
    assert (await console.stranger().request("GET", link)).status == 200

    person.admin = False
    for shown in (
        await admin.get("/routes"),
        await admin.press(page, "Close"),
        await console.stranger().request("POST", link),
    ):
        assert shown.status == 403 and "not an admin now" in shown and "dms" not in shown.html
    assert "closed" not in await world.command(world.admin, world.chat.general, "routes")


@slack_only
async def test_a_form_counts_only_from_its_own_session_and_site(world, console):
    admin, other = console.tenant_admin(), console.tenant_admin()
    page = await admin.get("/routes/place", place=f"{world.space}/dms")
    form = page.form("Pause")
    _, link = await link_for(world, world.admin)

    forged = [await other.press(page, "Pause"), await admin.press(page, "Sign out", csrf="é")]
    for headers in ({"Sec-Fetch-Site": "same-site"}, {"Origin": "http://other.example"}):
        forged.append(await admin.request("POST", form.action, data=form.values, headers=headers))
        forged.append(await other.request("POST", link, headers=headers))

    assert {shown.status for shown in forged} == {403}
    assert "paused" not in await world.command(world.admin, world.chat.general, "routes")
    for back in ("//other.example", "https://other.example", "/../..//other.example", "/\r\nX: y"):
        fresh = await admin.get("/routes/place", place=f"{world.space}/dms")
        seen = {"seen": fresh.form("Close").values["seen"]}
        how = {"data": form.values | seen | {"back": back}, "allow_redirects": False}
        location = (await admin.request("POST", form.action, **how)).headers["Location"]
        assert re.fullmatch(r"/console/[\w/%.]+", location) and ".." not in location
    assert "paused" in await world.command(world.admin, world.chat.general, "routes")


@on_postgres_too
@slack_only
@pytest.mark.settings(public_url="https://example.com/bots/")
async def test_behind_a_proxy_links_and_the_cookie_follow_the_public_url(world, console):
    site, link = await link_for(world, world.admin)
    how = {"headers": {"Origin": "https://example.com"}, "allow_redirects": False}

    entered = await console.stranger().request("POST", link, **how)

    assert site == "https://example.com/bots"
    assert entered.headers["Location"] == "/bots/console/routes"
    assert {"Secure", "Path=/bots/console"} <= set(entered.headers["Set-Cookie"].split("; "))
    page = await console.operator().get("/routes")
    assert all(each.startswith(("/bots/console/", "#")) for each in page.links)
