"""Every route in the router, as each kind of visitor. A new page is covered by itself."""

import re
from collections import Counter
from dataclasses import replace

import pytest
from yarl import URL

from bulkhead.gateway.db.queries.audit import AuditFilter, AuditKind, Reader
from bulkhead.gateway.web.console.declared import FORMS
from tests.databases import on_postgres_too
from tests.e2e.console.conftest import HEAD_OFFICE
from tests.e2e.memory.steps import remember, suggesting

pytestmark = pytest.mark.only("slack")

OPEN_TO_ALL = {"/console/static/{name}", "/console/sign-in/{token}"}
NEEDED = ("name", "label", "persona", "text", "holders", "to")
OF_TENANT_ADMINS = ("profile", "block", "person", "template", "onboard")
MARKUP = "<i onclick=x>"
OF_THE_SPACE = {"localteam", "localfact", "localidea", "localpersona"}
OF_THE_TENANT = {"boardroom", "boardpersona", "boardnote", "900000000000000078"}
NEVER_SHOWN = {"hushroom", "hushfact", "hushidea", "hushwords", "ownfact", "ownidea", "ownwords"}


@pytest.fixture
async def estate(world, console):
    """Something of each kind, in the viewer's space and out of it, each with a word of its own."""
    world.apply(f"""
        [profiles.local]
        persona = "localpersona {MARKUP}"
        offered_to = ["{world.space}"]
        [profiles.board]
        persona = "boardpersona"
        [[bindings]]
        place = "{HEAD_OFFICE}/900000000000000078"
        profile = "board"
        compartment = "boardroom"
        [blocks.minutes]
        text = "boardnote {MARKUP}"
        readers = ["boardroom"]
        [templates.client]
        profile = "board"
        instructions = "boardnote {MARKUP}"
        [blocks.hours]
        text = "From nine {MARKUP}"
    """)
    member = world.person(MARKUP)
    room, private = world.chat.add_channel(MARKUP), world.chat.add_channel("hushroom", "private")
    for channel in (room, private):
        await world.command(world.admin, channel, "bind", profile="local", compartment="localteam")
    world.apply('blocks.hours.readers = ["localteam", "boardroom"]')
    for place, word in ((room, "local"), (private, "hush"), (await world.dm(member), "own")):
        await remember(world, member, place, f"{word}fact")
        await world.ask(member, place, f"{word}words {MARKUP}", suggesting(f"{word}idea {MARKUP}"))
    await world.send(member, await world.channel(None))


async def crawl(browser):
    """Each page that links lead to. Of those that differ only in a query's values, a few."""
    pages, waiting, seen = {}, ["/console/routes"], Counter()
    while waiting:
        link = waiting.pop(0)
        shape = (URL(link).path, *URL(link).query)
        few = 5 if "place" in shape else 2 if "compartment" in shape else 1
        if link.startswith("/console") and link not in pages and seen[shape] < few:
            seen[shape] += 1
            pages[link] = await browser.request("GET", link)
            waiting += pages[link].links
    return pages


def routes_of(console):
    routes = [(r.method, r.resource.canonical) for r in console.server.app.router.routes()]
    return [(m, path) for m, path in routes if path.startswith("/console") and m != "HEAD"]


def words_in(pages):
    """Not those that a page was asked about, which it may repeat."""
    words = OF_THE_SPACE | OF_THE_TENANT | NEVER_SHOWN
    return {w for page in pages for w in words if w in page.html and w not in str(page.url)}


def changes(world):
    with world.db.transaction(read_only=True) as tx:
        wanted = AuditFilter(kind=AuditKind.ADMIN)
        return [tx.tenant(t.id).audit.latest(Reader(), wanted, 1) for t in tx.tenants.all()]


@on_postgres_too
async def test_each_visitor_gets_only_what_their_role_allows(world, console, estate):
    pages = await crawl(console.tenant_admin())
    assert {link: page.status for link, page in pages.items() if page.status != 200} == {}
    assert words_in(pages.values()) == OF_THE_SPACE | OF_THE_TENANT
    for page in pages.values():
        assert "default-src 'none'; style-src 'self'" in page.headers["Content-Security-Policy"]
        for tag, attributes in page.tags:
            assert tag not in ("script", "style") and not {"style", "onclick"} & set(attributes)
    routes = [(method, path) for method, path in routes_of(console) if path not in OPEN_TO_ALL]
    for method, path in routes:
        shape = re.sub(r"\{\w+\}", "[^/]+", path)
        reached = any(re.fullmatch(shape, URL(link).path) for link in pages)
        assert reached or method == "POST" or path.rstrip("/") == "/console", f"no link to {path}"

    for visitor, status in ((console.stranger(), 401), (console.member(), 403)):
        shown = [await visitor.request(method, re.sub("[{}]", "", path)) for method, path in routes]
        assert {page.status for page in shown if "sign-out" not in page.url.path} == {status}
        assert words_in(shown) == set()

    for visitor, allowed in (
        (console.neighbour(), set()),
        (console.space_admin(), OF_THE_SPACE),
        (console.operator(), OF_THE_SPACE | OF_THE_TENANT),
    ):
        shown = [await visitor.request("GET", link) for link in pages]
        assert {page.status for page in shown} <= {200, 400, 404}
        assert words_in(shown) == allowed

    before = changes(world)
    await try_the_forms(world, console, pages)
    assert changes(world) == before


async def try_the_forms(world, console, pages):
    """A space admin sends those that reach beyond their space, and the others send all."""
    forms = {
        str(form.values | {"back": "", "page": ""}): form
        for page in pages.values()
        for form in page.forms
        if form.action.endswith("/command")
    }
    by_verb = {form.values["line"]: form for form in forms.values()}
    one_of_each = by_verb.values()
    assert by_verb.keys() <= FORMS.keys()

    def is_beyond_the_space(form):
        line, target = form.values["line"], str(form.values | {"back": ""})
        is_the_tenants = line.startswith(OF_TENANT_ADMINS) or "offboard" in line
        return is_the_tenants or HEAD_OFFICE in target or "boardroom" in target

    for visitor, chosen in (
        (console.stranger(), one_of_each),
        (console.member(), one_of_each),
        (console.neighbour(), [f for f in forms.values() if "create" not in f.values["line"]]),
        (console.space_admin(), list(filter(is_beyond_the_space, forms.values()))),
    ):
        assert len(chosen) > 10
        for form in chosen:
            typed = {name: value or "x" for name, value in form.values.items() if name in NEEDED}
            answer = await visitor.send(replace(form, values=form.values | typed))
            assert answer.status in (400, 401, 403), (form, answer)


async def test_a_verb_that_no_page_offers_is_not_run(console):
    admin = console.operator()
    page = await admin.get("/profiles")

    for line in ("console", "tenant offboard", "block promote", "whoami", "", "\0"):
        assert (await admin.press(page, "Create", line=line)).status == 404
