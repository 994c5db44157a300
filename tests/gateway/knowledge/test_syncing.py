"""A collection's copy follows its source, and keeps what it cannot fetch again."""

import pytest

from bulkhead.gateway.base import limits
from bulkhead.gateway.db.search_index.passages import unpacked
from bulkhead.gateway.db.tables.search import collection_index
from bulkhead.gateway.features.knowledge import indexing, syncing
from bulkhead.gateway.features.knowledge.collection_queries import Collections, Copies
from bulkhead.gateway.features.knowledge.outcome import Outcome
from bulkhead.gateway.features.knowledge.sources.source import SourceDown
from bulkhead.gateway.operations.tenant_file.apply import apply
from bulkhead.gateway.operations.tenant_file.model import parse_tenant_file
from tests.cli.shell import NORTHWIND
from tests.databases import on_postgres_too
from tests.gateway.knowledge.web_site import sitemap


class Handbook:
    def __init__(self, database, home, site):
        self.database, self.home, self.site = database, home, site
        self.define(f'site = "{site.url}/sitemap.xml"')

    def define(self, fields):
        apply(self.database, parse_tenant_file(f"{NORTHWIND}[knowledge.handbook]\n{fields}"))

    def publish(self, changed="", **pages):
        self.site.pages = {f"/{name}": page for name, page in pages.items()}
        self.site.pages["/sitemap.xml"] = sitemap(*self.site.pages, changed=changed)
        self.site.asked.clear()

    async def write(self, work):
        return await self.database.write(
            lambda tx: work(tx.tenant(tx.tenants.named("northwind").id))
        )

    async def collection(self):
        return await self.write(lambda store: Collections(store).named("handbook"))

    async def copies(self):
        collection = await self.collection()
        return await self.write(lambda store: Copies(store, collection.id).all())

    async def text(self):
        """Of every passage. They are packed, so a dump of the database shows none of it."""
        rows = await self.write(lambda store: store.run(store.select(collection_index)).all())
        return "\n".join(unpacked(row.packed_text) for row in rows)

    async def sync(self, **how):
        collection = await self.collection()
        return await syncing.Syncing(
            collection=collection, write=self.write, home=self.home, **how
        ).run()


@pytest.fixture
def handbook(database, tmp_path, site):
    return Handbook(database, tmp_path / "home", site)


async def test_a_page_that_is_gone_goes_though_the_sitemap_still_lists_it(handbook):
    handbook.publish(a="The mascot is a quokka.", b="The motto is onward.")
    assert await handbook.sync() == Outcome(added=2) and "quokka" in await handbook.text()

    handbook.publish(a=410, b="The motto is onward.", never=404)

    assert await handbook.sync() == Outcome(removed=1, unchanged=1)
    assert "quokka" not in await handbook.text()


async def test_a_collection_that_is_removed_leaves_no_passage(handbook):
    handbook.publish(a="The mascot is a quokka.")
    await handbook.sync()
    assert "quokka" in await handbook.text()

    for _ in range(2):  # The file may go on saying so.
        handbook.define("removed = true")

    assert await handbook.collection() is None and not await handbook.text()


async def test_a_page_that_cannot_be_read_is_named_each_time_and_fetched_only_on_request(
    handbook, site
):
    handbook.publish(changed="2025-01-01T09:00:00Z", blank=" ")
    unread = Outcome(problems=[(f"{site.url}/blank", "it is empty")])

    assert [await handbook.sync(), await handbook.sync()] == [unread, unread]
    assert site.asked.count("/blank") == 1

    site.pages["/blank"] = "The motto is onward."
    assert await handbook.sync(retries=True) == Outcome(added=1)


async def test_an_address_too_long_to_index_holds_up_no_other(handbook, site):
    handbook.publish(**{"a" * 600: "The mascot is a quokka.", "b": "The motto is onward."})

    problems = [(f"{site.url}/{'a' * 600}", "its name is too long")]
    assert await handbook.sync() == Outcome(added=1, problems=problems)


async def test_a_source_that_has_grown_too_large_leaves_the_copy_as_it_was(handbook, monkeypatch):
    monkeypatch.setattr(limits, "DOCUMENTS_IN_A_COLLECTION", 1)
    handbook.publish(a="The mascot is a quokka.")
    await handbook.sync()
    (before,) = await handbook.copies()
    handbook.publish(b="The motto is onward.", c="The colour is teal.")

    with pytest.raises(SourceDown, match="it has more than 1 "):
        await handbook.sync()

    assert await handbook.copies() == [before]
    assert "more than 1 " in (await handbook.collection()).problem


@on_postgres_too
async def test_nothing_of_the_old_source_arrives_once_the_file_names_another(handbook, tmp_path):
    def change_source(name, share):
        handbook.define(f'folder = "{tmp_path}/public"')

    handbook.publish(a="The mascot is a quokka.")

    with pytest.raises(SourceDown, match="changed it meanwhile"):
        await handbook.sync(progress=change_source)

    assert "quokka" not in await handbook.text()
    assert not (await handbook.collection()).problem


async def test_an_interrupted_sync_is_taken_up_where_it_stopped(handbook, monkeypatch):
    async def interrupted(share, next_batch, tell):
        raise OSError("the power failed")

    handbook.publish(**{"long.md": "".join(f"# Part {n}\n\nword{n}\n\n" for n in range(5))})
    monkeypatch.setattr(indexing, "AT_ONCE", 2)
    with monkeypatch.context() as patch, pytest.raises(OSError, match="power"):
        patch.setattr(syncing, "until_indexed", interrupted)
        await handbook.sync()
    (begun,) = await handbook.copies()
    assert not begun.is_indexed and "word4" not in await handbook.text()

    assert await handbook.sync() == Outcome(added=1)

    (ended,) = await handbook.copies()
    assert ended.id == begun.id and ended.is_indexed and "word4" in await handbook.text()


async def test_a_folder_that_holds_bulkheads_own_gives_none_of_that(handbook, tmp_path):
    (tmp_path / "a.md").write_text("The motto is onward.")
    (tmp_path / "home" / "notes.md").write_text("The key is pangolin.")
    handbook.define(f'folder = "{tmp_path}"')

    assert await handbook.sync() == Outcome(added=1)
    assert "onward" in await handbook.text() and "pangolin" not in await handbook.text()


def test_a_report_names_the_first_problems_and_counts_the_rest():
    outcome = Outcome(added=1, problems=[(f"{n}.txt", "it is empty") for n in range(3)])

    assert outcome.describe(1).splitlines() == [
        "1 document added, 3 documents not read.",
        "- `0.txt`: it is empty.",
        "- 2 more.",
    ]
