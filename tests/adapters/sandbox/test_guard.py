"""Every request here goes to the test's own server. Only the headers differ."""

import re
from unittest.mock import Mock

import pytest
from aiohttp import web
from aiohttp.test_utils import make_mocked_request

from bulkhead.adapters.sandbox.guard import guarded

MESSAGE = {"person": "admin", "channel": "staff", "text": "hello"}


async def statuses(sandbox, headers):
    client = sandbox.client
    responses = [
        await client.get("/", headers=headers),
        await client.get("/sandbox/page/main.js", headers=headers),
        await client.get("/sandbox/events?person=admin", headers=headers),
        await client.post("/sandbox/send", json=MESSAGE, headers=headers),
    ]
    return {response.status for response in responses}


@pytest.mark.parametrize("host", ["127.0.0.1:8470", "localhost:8470", "[::1]:8470", "localhost"])
async def test_its_own_page_is_served(sandbox, host):
    headers = {"Host": host, "Origin": f"http://{host}", "Sec-Fetch-Site": "same-origin"}

    assert await statuses(sandbox, headers) == {200}
    assert len(sandbox.gateway.messages) == 1


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "other.example"},
        {"Host": "other.example:8470", "Origin": "http://other.example:8470"},
        {"Host": "localhost.other.example"},
        {"Host": "127.0.0.1.other.example:8470"},
        {"Origin": "https://other.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "iframe"},
    ],
)
async def test_other_sites_are_refused(sandbox, headers):
    assert await statuses(sandbox, headers) == {403}
    assert sandbox.gateway.messages == []


@pytest.mark.parametrize(
    ("peer", "status"), [("127.0.0.1", 200), ("::ffff:127.0.0.1", 200), ("192.0.2.7", 403)]
)
async def test_another_machine_is_refused_whatever_host_it_names(peer, status):
    async def page(request):
        return web.Response()

    transport = Mock(get_extra_info={"peername": (peer, 1), "sockname": ("::1", 8470)}.get)
    request = make_mocked_request("GET", "/", {"Host": "localhost"}, transport=transport)

    assert (await guarded(page)(request)).status == status


async def test_a_link_from_another_site_opens_the_page_and_nothing_else(sandbox):
    link = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}

    assert (await sandbox.client.get("/", headers=link)).status == 200
    assert (await sandbox.client.get("/sandbox/events?person=admin", headers=link)).status == 403


@pytest.mark.parametrize("kind", ["text/plain", "application/x-www-form-urlencoded"])
async def test_what_a_plain_form_could_send_is_refused(sandbox, kind):
    response = await sandbox.client.post(
        "/sandbox/send", json=MESSAGE, headers={"Content-Type": kind}
    )

    assert response.status == 415
    assert sandbox.gateway.messages == []


async def test_the_applications_other_pages_are_left_alone(sandbox):
    response = await sandbox.client.get("/healthz", headers={"Host": "other.example"})

    assert response.status == 200


async def test_the_page_may_load_only_its_own_files(sandbox):
    page = await sandbox.client.get("/")
    policy = page.headers["Content-Security-Policy"]
    linked = set(re.findall(r'(?:src|href)="([^"]+)"', await page.text()))

    assert "default-src 'none'" in policy
    assert "frame-ancestors 'none'" in policy
    assert set(re.findall(r" ([^ ;]+)(?:;|$)", policy)) == {"'none'", "'self'"}
    assert all(path.startswith("/sandbox/page/") for path in linked)
    assert {(await sandbox.client.get(path)).status for path in linked} == {200}
    assert (await sandbox.client.get("/sandbox/page/..%2Fweb.py")).status == 404
