"""`bulkhead doctor`."""

import asyncio

import typer

from bulkhead.gateway.base.settings import Settings
from bulkhead.gateway.cli.session import configured


def doctor() -> None:
    """Check the tokens, scopes, intents, database and models, and say how to mend each failure."""
    with configured() as settings:
        if not asyncio.run(_print_checks(settings)):
            raise typer.Exit(1)


async def _print_checks(settings: Settings) -> bool:
    from bulkhead.gateway.app.doctor import examine  # It loads both platforms' libraries.

    all_well = True
    async for check in examine(settings):
        mark = typer.style("ok  ", fg="green") if check.ok else typer.style("FAIL", fg="red")
        mark = typer.style("warn", fg="yellow") if check.is_warning else mark
        typer.echo(f"{mark} {check.subject}: {check.detail}")
        all_well &= check.ok
    return all_well
