"""A web site, by its sitemap. Nothing is fetched from any other host, even by a redirect."""

import mimetypes
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from http import HTTPStatus
from pathlib import PurePosixPath
from xml.etree import ElementTree

import aiohttp
from yarl import URL

from bulkhead.gateway.base import limits
from bulkhead.gateway.features.knowledge.sources.source import (
    Fetched,
    Gone,
    Listed,
    SourceDown,
    check_size,
    may_be_a_document,
)
from bulkhead.gateway.services.documents.document import Unreadable

_SECONDS_FOR_A_PAGE = 60
_MOST_REDIRECTS = 5
_MOST_SITEMAPS = 200
_REDIRECTS = (301, 302, 303, 307, 308)
_CONDITIONS = {"ETag": "If-None-Match", "Last-Modified": "If-Modified-Since"}
_SAYS_NOTHING = ("text/plain", "application/octet-stream")
_GZIP = b"\x1f\x8b"


@dataclass(frozen=True, slots=True)
class _Page:
    content: bytes
    media_type: str
    condition: str
    """The header that asks for it only if it has changed since."""


def open_session() -> aiohttp.ClientSession:
    return aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(total=_SECONDS_FOR_A_PAGE))


class Site:
    def __init__(self, sitemap: str, session: aiohttp.ClientSession) -> None:
        self._sitemap, self._session = URL(sitemap), session

    async def list(self, known: Mapping[str, str]) -> Sequence[Listed]:
        pages: dict[str, Listed] = {}
        sitemaps, foreign = [self._sitemap], 0
        for sitemap in sitemaps:  # An index adds to them.
            root = await self._read_sitemap(sitemap)
            for entry in root:
                url = self._own(sitemap, entry.findtext("{*}loc", "").strip())
                if url is None:
                    foreign += 1
                elif root.tag.endswith("sitemapindex"):
                    if url not in sitemaps:
                        sitemaps.append(url)
                elif may_be_a_document(url.path):
                    stamp = entry.findtext("{*}lastmod", "").strip()
                    # A bare date stays the same through a second change on that day.
                    pages[str(url)] = Listed(str(url), stamp if "T" in stamp else "", str(url))
            if len(sitemaps) > _MOST_SITEMAPS:
                raise SourceDown(f"it has more than {_MOST_SITEMAPS} sitemaps")
        if foreign and not pages:
            raise SourceDown("its sitemap lists only pages of other hosts")
        return list(pages.values())

    async def fetch(self, listed: Listed, known_stamp: str) -> Fetched | None:
        name, _, value = known_stamp.partition(": ")
        asks_first = not listed.stamp and name in _CONDITIONS.values()
        url = URL(listed.name, encoded=True)
        page = await self._get(url, {name: value} if asks_first else {})
        if page is None:
            return None
        return Fetched(_file_name(url, page), page.content, listed.stamp or page.condition)

    async def _read_sitemap(self, url: URL) -> ElementTree.Element:
        try:
            page = await self._get(url, {})
            content = page.content if page else b""
            if content.startswith(_GZIP):
                content = zlib.decompressobj(wbits=31).decompress(content, limits.DOCUMENT_BYTES)
            root = ElementTree.fromstring(content)
        except Gone:
            raise SourceDown("its sitemap was not found") from None
        except Unreadable as problem:
            raise SourceDown(f"its sitemap could not be read: {problem}") from None
        except (ElementTree.ParseError, ValueError, LookupError, zlib.error):
            root = None
        if root is None or not root.tag.endswith(("urlset", "sitemapindex")):
            raise SourceDown("what it sent is not a sitemap")
        return root

    async def _get(self, url: URL, headers: Mapping[str, str]) -> _Page | None:
        try:
            for _ in range(_MOST_REDIRECTS + 1):
                async with self._session.get(url, headers=headers, allow_redirects=False) as sent:
                    if sent.status not in _REDIRECTS:
                        return await _page(sent)
                    following = self._own(url, sent.headers.get("Location", ""))
                if following is None:
                    raise Unreadable("it redirects to another host")
                url = following
        except aiohttp.ClientConnectorError:
            raise SourceDown("the site could not be reached") from None
        except (aiohttp.ClientError, TimeoutError):
            raise Unreadable("the site did not send all of it") from None
        raise Unreadable("it redirects too often")

    def _own(self, base: URL, written: str) -> URL | None:
        """The address, if it is on the sitemap's host and port, or that host's HTTPS."""
        home = self._sitemap
        try:
            url = base.join(URL(written)).with_fragment(None)
            is_same = (url.scheme, url.port) == (home.scheme, home.port)
            is_upgrade = url.scheme == "https" and url.is_default_port() and home.is_default_port()
        except ValueError:
            return None
        is_own = url.host == home.host and (is_same or is_upgrade) and not url.user
        return url if written and is_own else None


async def _page(response: aiohttp.ClientResponse) -> _Page | None:
    if response.status == HTTPStatus.NOT_MODIFIED:
        return None
    if response.status in (HTTPStatus.NOT_FOUND, HTTPStatus.GONE):
        raise Gone
    if response.status != HTTPStatus.OK:
        raise Unreadable(f"the site answered with status {response.status}")
    content = bytearray()
    async for chunk in response.content.iter_any():
        content += chunk
        check_size(len(content))
    conditions = (
        f"{asking}: {response.headers[told]}"
        for told, asking in _CONDITIONS.items()
        if told in response.headers and response.headers[told].isascii()
    )
    return _Page(bytes(content), response.content_type, next(conditions, ""))


def _file_name(url: URL, page: _Page) -> str:
    name = PurePosixPath(url.path).name or url.host or "page"
    ending = (
        None if page.media_type in _SAYS_NOTHING else mimetypes.guess_extension(page.media_type)
    )
    return name if not ending or name.endswith(ending) else name + ending
