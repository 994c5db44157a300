"""A failed call says which it was, and what Slack answered."""

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer

from bulkhead.adapters.errors import LookupFailed, PlatformError
from bulkhead.adapters.protocol import Post
from bulkhead.adapters.slack.api import Api
from tests.adapters.slack.harness import address_of


@pytest.mark.parametrize("method", ["auth.test", "conversations.info"])
async def test_a_limited_look_up_carries_the_wait(slack, adapter, method):
    slack.fail(method, 429, retry_after=7)

    with pytest.raises(LookupFailed, match=f"{method}: ratelimited") as failure:
        await adapter.locate(address_of(slack, slack.general))

    assert failure.value.retry_after == 7


@pytest.mark.parametrize(
    ("status", "error"), [(429, "ratelimited"), (503, "service_unavailable"), (200, "is_archived")]
)
async def test_a_failed_write_names_the_method_and_the_error(slack, adapter, status, error):
    slack.fail("chat.postMessage", status, error=error)

    with pytest.raises(PlatformError, match=f"chat.postMessage: {error}"):
        await adapter.send(address_of(slack, slack.general), Post(key="k", text="hello"))


@pytest.mark.parametrize("kind", ["text/plain", "text/html", "application/json"])
@pytest.mark.parametrize(("status", "said", "wait"), [(429, "ratelimited", 3), (502, "502", None)])
async def test_a_proxys_page_is_read_by_its_status(kind, status, said, wait):
    async def refuse(request):
        return web.Response(
            text="<p>No</p>", status=status, content_type=kind, headers={"Retry-After": "3"}
        )

    site = web.Application()
    site.router.add_get("/users.info", refuse)
    async with TestServer(site) as server:
        with pytest.raises(LookupFailed, match=f"users.info: .*{said}") as failure:
            await Api("xoxb-1", str(server.make_url("/"))).look_up("users.info")

    assert failure.value.retry_after == wait
