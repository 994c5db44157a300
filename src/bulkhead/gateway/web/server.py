"""Serves `/healthz`, `/readyz`, `/metrics`, the console, `connect` and the platforms' routes."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager

from aiohttp import web

from bulkhead.adapters.installed import SPECS
from bulkhead.gateway.app.gateway import Gateway
from bulkhead.gateway.base.settings import SettingsError, split_address
from bulkhead.gateway.db.unscoped.database import Database
from bulkhead.gateway.web import connect, metrics
from bulkhead.gateway.web.console import site as console


def status_app(
    state: Callable[[], Awaitable[dict[str, str]]], db: Database, gateway: Gateway | None = None
) -> web.Application:
    """All that a worker serves, or a `serve` that waits to take over."""

    async def healthz(_request: web.Request) -> web.Response:
        return web.json_response({"process": "ok"})

    async def readyz(_request: web.Request) -> web.Response:
        parts = await state()
        return web.json_response(parts, status=200 if set(parts.values()) == {"ok"} else 503)

    app = web.Application()
    app.router.add_get("/healthz", healthz)
    app.router.add_get("/readyz", readyz)
    metrics.install(app, db, gateway)
    return app


def build_app(gateway: Gateway) -> web.Application:
    app = status_app(gateway.state, gateway.runtime.db, gateway)
    console.install(app, gateway.runtime)
    if public_url := gateway.runtime.settings.public_url:
        connect.install(app, gateway.runtime, public_url)
    for platform, adapter in gateway.runtime.adapters.items():
        SPECS[platform].add_routes(app, adapter, gateway.runtime.settings)
    return app


@asynccontextmanager
async def listening(
    app: web.Application, address: str, setting: str = "BULKHEAD_HTTP"
) -> AsyncIterator[None]:
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=1)
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, *split_address(address)).start()
        except OSError as error:
            raise SettingsError(
                f"Cannot listen on {address}: {error.strerror}. Set {setting} to another host:port."
            ) from None
        yield
    finally:
        await runner.cleanup()
