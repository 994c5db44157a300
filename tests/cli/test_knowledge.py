"""Documents and collections, as the operator manages them."""

import subprocess
import zipfile

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer

from bulkhead.gateway.features.knowledge import indexing
from bulkhead.gateway.features.knowledge.available import Available
from bulkhead.gateway.features.knowledge.collection_queries import Collections
from tests.cli.shell import NORTHWIND
from tests.databases import dump, on_postgres_too
from tests.gateway.verify.conftest import quick  # noqa: F401 (a fixture)

CLIENTS = f"""{NORTHWIND}
[[bindings]]
place = "slack:T0001/C0002"
profile = "support"
compartment = "globex"
"""


@pytest.fixture
def docs(shell):
    shell.apply(CLIENTS)
    (folder := shell.folder / "docs").mkdir()
    return folder


def found(shell, words, compartment="acme"):
    return shell.run(f"knowledge search {words} --compartment {compartment}")


def collect(shell, kind, location, readers=("acme",), status=0):
    section = f'[knowledge.handbook]\n{kind} = "{location}"\nreaders = {list(readers)}'
    return shell.apply(f"{CLIENTS}\n{section}", status=status)


def test_a_batch_names_each_bad_file_and_the_rest_stay_in_their_compartment(shell, docs):
    (docs / "pumps.md").write_text("# Pumps\n\n## Warranty\n\nIt lasts eleventy months.")
    (docs / "empty.txt").write_text("")
    (docs / "broken.docx").write_bytes(b"PK\x03\x04 cut short")

    said = shell.fails("knowledge add docs nowhere.pdf --compartment acme")

    assert "1 document added, 3 documents not read" in said
    assert "empty.txt: it is empty" in said and "broken.docx" in said and "nowhere.pdf" in said
    assert "Warranty" in found(shell, "eleventy") and "eleventy" in found(shell, "warranty")
    assert "eleventy" not in found(shell, "warranty", "globex")
    assert "no such document" in shell.fails("knowledge remove pumps.md --compartment globex")
    assert "pumps.md" not in shell.run("knowledge list --compartment globex")


@on_postgres_too
def test_a_document_is_replaced_only_by_one_that_can_be_read(shell, docs, database):
    def add(text, status=0):
        (docs / "a.txt").write_text(text)
        return shell.run("knowledge add docs/a.txt --compartment acme", status=status)

    add("The mascot is a quokka.")
    assert "1 document unchanged" in add("The mascot is a quokka.")
    add(" \n", status=1)
    assert "quokka" in found(shell, "mascot")

    assert "1 document replaced" in add("The mascot is a wombat.")
    assert "wombat" in found(shell, "mascot") and "quokka" not in dump(database)
    shell.run("knowledge remove a.txt --compartment acme")
    assert "wombat" not in dump(database)


def test_an_interrupted_document_is_taken_up_where_it_stopped(shell, docs, monkeypatch):
    async def interrupted(share, next_batch, tell):
        raise OSError("the power failed")

    (docs / "long.md").write_text("".join(f"# Part {n}\n\nword{n}\n\n" for n in range(5)))
    monkeypatch.setattr(indexing, "AT_ONCE", 2)
    with monkeypatch.context() as patch, pytest.raises(OSError, match="power"):
        patch.setattr("bulkhead.gateway.features.knowledge.adding.until_indexed", interrupted)
        shell.run("knowledge add docs --compartment acme")
    assert "partly indexed" in shell.run("knowledge list --compartment acme")

    shell.run("knowledge add docs --compartment acme")

    assert [found(shell, f"word{n}").count(f"word{n}") for n in (0, 4)] == [1, 1]
    assert "partly" not in shell.run("knowledge list --compartment acme")


@on_postgres_too
def test_documents_leave_in_an_export_and_are_found_after_an_import(shell, docs, database):
    (docs / "a.md").write_text("The mascot is a quokka.")
    shell.run("knowledge add docs --compartment acme")

    shell.run("export --compartment acme --out acme.zip")
    shell.run("erase --compartment acme --yes")

    assert "quokka" not in dump(database)
    with zipfile.ZipFile("acme.zip") as archive:
        assert any(name.endswith("knowledge.jsonl") for name in archive.namelist())
    shell.run("import archive acme.zip --tenant northwind")
    assert "quokka" in found(shell, "mascot")


@on_postgres_too
def test_a_folder_is_followed_and_outlives_an_outage(shell, docs, database):
    (docs / "a.md").write_text("The mascot is a quokka.")
    (docs / "b.md").write_text("The motto is onward.")
    (shell.folder / "outside.md").write_text("The mascot's secret is pangolin.")
    (docs / "link.md").symlink_to(shell.folder / "outside.md")
    collect(shell, "folder", docs)

    assert "2 documents added" in shell.run("knowledge sync")
    assert "quokka" in found(shell, "mascot")
    assert "quokka" in dump(database) and "pangolin" not in dump(database)
    assert "quokka" not in found(shell, "mascot", "globex")
    assert "[knowledge.handbook]" in shell.run("dump")

    away = docs.rename(shell.folder / "away")
    assert "last good copy" in shell.fails("knowledge sync")
    assert "quokka" in found(shell, "mascot") and "source is down" in shell.run("doctor")

    (away.rename(docs) / "a.md").unlink()
    assert "1 document removed, 1 document unchanged" in shell.run("knowledge sync")
    assert "quokka" not in dump(database) and "source is down" not in shell.run("doctor")

    shell.apply(f"{CLIENTS}\n[knowledge.handbook]\nremoved = true")
    assert "onward" not in dump(database)


def test_a_repository_is_followed_by_its_commits(shell, docs):
    def commit(**files):
        for name, text in files.items():
            (docs / f"{name}.md").write_text(text)
        git("add", "--all")
        git("-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "-m", "Edit")

    def git(*arguments):
        subprocess.run(["git", *arguments], cwd=docs, check=True, capture_output=True)

    git("init")
    git("config", "uploadpack.allowFilter", "true")
    commit(a="The mascot is a quokka.", b="The motto is onward.", c="The colour is teal.")
    collect(shell, "git", docs)
    assert "3 documents added" in shell.run("knowledge sync")

    (docs / "c.md").unlink()
    commit(a="The mascot is a wombat.")
    (docs / "b.md").write_text("The motto is not committed.")

    said = shell.run("knowledge sync")
    assert "1 document replaced, 1 document removed, 1 document unchanged" in said
    assert "wombat" in found(shell, "mascot") and "onward" in found(shell, "motto")

    collect(shell, "git", shell.folder / "nowhere")
    assert "could not read the repository" in shell.fails("knowledge sync")


async def test_a_site_is_asked_only_for_its_own_pages_that_changed(shell, docs):
    pages, sent, strayed = {"a": "The mascot is a quokka.", "b": "The motto is onward."}, [], []

    async def elsewhere(request):
        strayed.append(request.path)
        return web.Response(text="The mascot is a pangolin.")

    async def serve(request):
        name = request.match_info["name"]
        if name == "sitemap.xml":
            urls = [*(request.url.with_path(each) for each in (*pages, "moved")), foreign]
            entries = "".join(f"<url><loc>{url}</loc></url>" for url in urls)
            namespace = "http://www.sitemaps.org/schemas/sitemap/0.9"
            return web.Response(text=f'<urlset xmlns="{namespace}">{entries}</urlset>')
        if name == "moved":
            raise web.HTTPFound(foreign)
        if pages[name] is None:
            raise web.HTTPServiceUnavailable
        if request.headers.get("If-None-Match") == (tag := f'"{hash(pages[name])}"'):
            raise web.HTTPNotModified
        sent.append(name)
        html = f"<html><title>Page {name}</title><body><p>{pages[name]}</p></body></html>"
        return web.Response(text=html, content_type="text/html", headers={"ETag": tag})

    def server(handler):
        app = web.Application()
        app.router.add_get("/{name}", handler)
        return TestServer(app)

    def run(line, status=0):
        return shell.run_beside_doubles(line, status=status)

    async with server(serve) as site, server(elsewhere) as other:
        foreign = other.make_url("/x")
        collect(shell, "site", site.make_url("/sitemap.xml"))
        assert "redirects to another host" in await run("knowledge sync", 1)
        pages["a"] = "The mascot is a wombat."
        await run("knowledge sync", 1)
        pages["a"] = None
        assert "status 503" in await run("knowledge sync", 1)

    assert sent == ["a", "b", "a"] and not strayed
    assert "could not be reached" in await run("knowledge sync", 1)
    assert "wombat" in await run("knowledge search mascot --compartment acme")


@pytest.mark.parametrize(
    ("kind", "location", "fault"),
    [
        ("folder", "docs", "a whole path"),
        ("git", "git@git.example:handbook.git", "a whole path, or a URL"),
        ("git", "https://me:secret@git.example/handbook", "credential"),
        ("site", "/srv/sitemap.xml", "a URL"),
    ],
)
def test_a_source_that_is_written_wrongly_is_refused(shell, kind, location, fault):
    assert fault in collect(shell, kind, location, status=1)


def test_verify_sees_a_collection_reach_one_who_is_no_reader(shell, docs, monkeypatch):
    collect(shell, "folder", docs)
    assert "Every wall held." in shell.run("verify")

    def every_collection(store, scope, profiles=()):
        return Available(True, [each.id for each in Collections(store).all()], False)

    monkeypatch.setattr("bulkhead.gateway.features.knowledge.tools.available_to", every_collection)
    assert "collection canary" in shell.fails("verify")
