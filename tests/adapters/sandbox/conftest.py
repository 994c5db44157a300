import asyncio

import pytest
from aiohttp import web
from aiohttp.test_utils import TestClient, TestServer

from bulkhead.adapters.sandbox.adapter import SandboxAdapter
from bulkhead.adapters.sandbox.web import install
from tests.adapters.sandbox.rig import Recorder, Sandbox


async def healthz(request):
    return web.Response(text="ok")


@pytest.fixture
async def sandbox():
    adapter, gateway, app = SandboxAdapter(), Recorder(), web.Application()
    app.router.add_get("/healthz", healthz)
    install(app, adapter)
    running = asyncio.create_task(adapter.run(gateway))
    async with TestClient(TestServer(app, host="127.0.0.1")) as client:
        yield Sandbox(adapter, gateway, client)
    running.cancel()
