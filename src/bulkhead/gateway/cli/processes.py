"""The two kinds of process, each with its web server. They return False if they failed."""

import asyncio
from contextlib import AsyncExitStack

import structlog
import typer

from bulkhead.gateway.app.gateway import Gateway
from bulkhead.gateway.app.succession import Succession
from bulkhead.gateway.base.settings import Settings, SettingsError
from bulkhead.gateway.base.tracing import Tracer
from bulkhead.gateway.db.unscoped.database import Database
from bulkhead.gateway.db.unscoped.postgres import Postgres
from bulkhead.gateway.web.server import build_app, listening, status_app

log = structlog.get_logger()


async def work(settings: Settings, db: Database, tracer: Tracer, stop: asyncio.Event) -> bool:
    if not settings.has_platform:
        raise SettingsError("A worker posts the answers, so it needs the same tokens as `serve`.")
    gateway = Gateway(settings, db, is_worker=True, tracer=tracer)
    async with AsyncExitStack() as stack:
        if address := settings.worker_http:
            app = status_app(gateway.state, db, gateway)
            await stack.enter_async_context(listening(app, address, "BULKHEAD_WORKER_HTTP"))
        log.info("working", database=str(db.backend))
        return await gateway.run(stop)


async def serve(settings: Settings, db: Database, tracer: Tracer, stop: asyncio.Event) -> bool:
    if not isinstance(db.backend, Postgres):
        with db.serving():
            return await _run_front(Gateway(settings, db, tracer=tracer), stop)
    succession = Succession(db.backend, settings.takeover_seconds)
    has_waited = False
    while not stop.is_set():
        if await succession.take():
            async with succession.term(stop) as ended:
                gateway = Gateway(settings, db, tracer=tracer)
                if has_waited:
                    gateway.runtime.monitor.metrics.takeovers.add("serve")
                if not await _run_front(gateway, ended):
                    return False
        else:
            has_waited = True
            async with listening(status_app(succession.state, db), settings.http):
                await succession.wait(stop)
    await succession.release()
    return True


async def _run_front(gateway: Gateway, stop: asyncio.Event) -> bool:
    settings, db = gateway.runtime.settings, gateway.runtime.db
    async with listening(build_app(gateway), settings.http):
        log.info("listening", http=settings.http, database=str(db.backend))
        if not settings.has_platform:
            typer.echo(f"No platform token is set. Try the sandbox: http://{settings.http}/")
            typer.echo("Its Console button leads to the admin console of the demo tenant.")
        return await gateway.run(stop)
