"""`bulkhead serve`."""

import asyncio
import signal

import structlog
import typer

from bulkhead.gateway.base.settings import Settings, unknown_variables
from bulkhead.gateway.cli.session import opened
from bulkhead.gateway.store.database import Database
from bulkhead.routing.ids import Platform

log = structlog.get_logger()


def serve() -> None:
    """Run the gateway. With no platform token, run the sandbox."""
    with opened() as (settings, db), db.serving():
        for line in unknown_variables():
            log.warning(line)
        if not asyncio.run(_serve(settings, db)):
            raise typer.Exit(1)


async def _serve(settings: Settings, db: Database) -> bool:
    stop = asyncio.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)

    # These take a second to load, which the other commands are spared.
    from bulkhead.gateway.app.gateway import Gateway
    from bulkhead.gateway.web.server import listening

    gateway = Gateway(settings, db)
    async with listening(gateway):
        log.info("listening", http=settings.http, database=str(db.backend))
        if Platform.SANDBOX in gateway.runtime.adapters:
            typer.echo(f"No platform token is set. Try the sandbox: http://{settings.http}/")
            typer.echo("Its Console button leads to the admin console of the demo tenant.")
        ended_well = await gateway.run(stop)
    log.info("stopped")
    return ended_well
