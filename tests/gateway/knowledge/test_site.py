"""What is taken from a site's sitemap, and what is said when it has none to give."""

import gzip

import pytest

from bulkhead.gateway.base import limits
from bulkhead.gateway.features.knowledge.sources.site import Site, open_session
from bulkhead.gateway.features.knowledge.sources.source import Listed, SourceDown
from bulkhead.gateway.services.documents.document import Unreadable
from tests.gateway.knowledge.web_site import sitemap


@pytest.fixture
async def source(site):
    async with open_session() as session:
        yield Site(f"{site.url}/sitemap.xml", session)


async def test_an_index_leads_to_each_of_its_sitemaps_once(site, source):
    site.pages = {
        "/sitemap.xml": sitemap("/a.xml", "/b.xml.gz", "/a.xml", kind="sitemapindex"),
        "/a.xml": sitemap("/pumps", "/logo.png", "/pumps#care"),
        "/b.xml.gz": gzip.compress(sitemap("/valves").encode()),
    }

    listing = await source.list({})

    assert [each.link for each in listing] == [f"{site.url}/pumps", f"{site.url}/valves"]
    assert site.asked == ["/sitemap.xml", "/a.xml", "/b.xml.gz"]


@pytest.mark.parametrize(
    ("sent", "cause"),
    [
        (404, "its sitemap was not found"),
        (500, "could not be read: the site answered with status 500"),
        ("Sign in first", "not a sitemap"),
        ("<html><body>Sign in first</body></html>", "not a sitemap"),
        (b"\x1f\x8b cut short", "not a sitemap"),
        (sitemap(*(f"/{n}.xml" for n in range(200)), kind="sitemapindex"), "than 200 sitemaps"),
    ],
    ids=["missing", "failing", "text", "page", "archive", "endless"],
)
async def test_a_bad_sitemap_is_an_outage_and_not_an_empty_site(site, source, sent, cause):
    site.pages["/sitemap.xml"] = sent

    with pytest.raises(SourceDown, match=cause):
        await source.list({})


async def test_a_sitemap_that_names_the_site_otherwise_is_not_taken_as_empty(site, source):
    site.pages["/sitemap.xml"] = sitemap()
    assert await source.list({}) == []

    site.pages["/sitemap.xml"] = sitemap(f"{site.url.replace('127.0.0.1', 'localhost')}/pumps")
    with pytest.raises(SourceDown, match="only pages of other hosts"):
        await source.list({})


async def test_a_redirect_is_followed_but_not_round_and_round(site, source):
    site.pages["/new"] = "Oil the pump."
    site.redirects = {"/old": "/new", "/loop": "/loop"}

    assert (await source.fetch(Listed(f"{site.url}/old", ""), "")).content == b"Oil the pump."
    with pytest.raises(Unreadable, match="redirects too often"):
        await source.fetch(Listed(f"{site.url}/loop", ""), "")


async def test_a_page_may_be_as_large_as_a_document_and_no_larger(site, source, monkeypatch):
    monkeypatch.setattr(limits, "DOCUMENT_BYTES", 1_000)
    site.pages = {"/fits": "a" * 1_000, "/large": "a" * 1_001}

    assert len((await source.fetch(Listed(f"{site.url}/fits", ""), "")).content) == 1_000
    with pytest.raises(Unreadable, match="larger than"):
        await source.fetch(Listed(f"{site.url}/large", ""), "")
