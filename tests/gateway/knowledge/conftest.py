import pytest
from aiohttp.test_utils import RawTestServer

from tests.gateway.knowledge.web_site import WebSite


@pytest.fixture
async def site():
    made = WebSite()
    async with RawTestServer(made.serve, host="127.0.0.1") as server:
        made.url = str(server.make_url("")).rstrip("/")
        yield made
