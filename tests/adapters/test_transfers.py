from contextlib import asynccontextmanager

import pytest
from aiohttp import web
from aiohttp.test_utils import RawTestServer

from bulkhead.adapters.errors import LookupFailed, OutcomeUnknown, Rejected, TooLarge
from bulkhead.adapters.transfers import FileHosts

TOKEN = {"Authorization": "Bearer ours"}


@asynccontextmanager
async def host(redirect_to=None):
    """Its origin, and the token of each request."""
    seen = []

    async def handle(request):
        seen.append(request.headers.get("Authorization"))
        if redirect_to:
            raise web.HTTPFound(redirect_to)
        return web.Response(body=b"the file")

    async with RawTestServer(handle) as server:
        yield str(server.make_url("")), seen


async def test_the_token_follows_a_redirect_only_to_the_platforms_own_host():
    async with host() as (second, seen), host(f"{second}/f") as (first, _):
        content, _ = await FileHosts([first, second]).get(first, 100, TOKEN)
        assert (content, seen) == (b"the file", ["Bearer ours"])

        with pytest.raises(Rejected):
            await FileHosts([first]).get(first, 100, TOKEN)
        assert len(seen) == 1


async def test_a_redirect_to_itself_ends():
    async with host("/again") as (origin, _):
        with pytest.raises(LookupFailed, match="too many redirects"):
            await FileHosts([origin]).get(origin, 100)


async def test_an_error_page_is_not_the_file_and_a_failed_upload_is_not_a_sent_one():
    async def fail(request):
        return web.Response(status=503, text="Try later")

    async with RawTestServer(fail) as server:
        origin = str(server.make_url(""))
        with pytest.raises(LookupFailed, match="503"):
            await FileHosts([origin]).get(origin, 100)
        with pytest.raises(OutcomeUnknown, match="503"):
            await FileHosts([origin]).post(origin, b"the file")


async def test_the_limit_holds_for_a_file_whose_size_is_not_stated():
    async def in_chunks(request):
        response = web.Response(body=b"the file")
        response.enable_chunked_encoding()
        return response

    async with RawTestServer(in_chunks) as server:
        origin = str(server.make_url(""))
        assert (await FileHosts([origin]).get(origin, 8))[0] == b"the file"
        with pytest.raises(TooLarge):
            await FileHosts([origin]).get(origin, 7)
