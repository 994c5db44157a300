"""Serves `/healthz`, `/readyz`, the console, `connect` and, with no platform, the sandbox."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from aiohttp import web

from bulkhead.adapters.sandbox import web as sandbox
from bulkhead.adapters.sandbox.adapter import SandboxAdapter
from bulkhead.gateway.app.gateway import Gateway
from bulkhead.gateway.base.settings import SettingsError
from bulkhead.gateway.web import connect
from bulkhead.gateway.web.console import site as console


def build_app(gateway: Gateway) -> web.Application:
    async def healthz(_request: web.Request) -> web.Response:
        return web.json_response({"process": "ok"})

    async def readyz(_request: web.Request) -> web.Response:
        state = await gateway.state()
        return web.json_response(state, status=200 if set(state.values()) == {"ok"} else 503)

    app = web.Application()
    app.router.add_get("/healthz", healthz)
    app.router.add_get("/readyz", readyz)
    console.install(app, gateway.runtime)
    if public_url := gateway.runtime.settings.public_url:
        connect.install(app, gateway.runtime.invitations, public_url)
    for adapter in gateway.runtime.adapters.values():
        if isinstance(adapter, SandboxAdapter):
            sandbox.install(app, adapter)
    return app


@asynccontextmanager
async def listening(gateway: Gateway) -> AsyncIterator[None]:
    settings = gateway.runtime.settings
    runner = web.AppRunner(build_app(gateway), access_log=None, shutdown_timeout=1)
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, settings.host, settings.port).start()
        except OSError as error:
            raise SettingsError(
                f"Cannot listen on {settings.http}: {error.strerror}. "
                "Set BULKHEAD_HTTP to another host:port."
            ) from None
        yield
    finally:
        await runner.cleanup()
