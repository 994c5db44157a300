"""`bulkhead rehearse`."""

import asyncio
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Annotated

import typer

from bulkhead.adapters.wording import counted
from bulkhead.gateway.base.settings import reveal
from bulkhead.gateway.base.toml_file import BadFile
from bulkhead.gateway.cli.session import choose_tenant, configured, fail
from bulkhead.gateway.db.unscoped.database import Database
from bulkhead.gateway.operations.tenant_file.model import read_tenant_file
from bulkhead.gateway.services.resolution.names import fold_name
from bulkhead.gateway.verify.rehearsal.script import read_script


def rehearse(file: Annotated[Path, typer.Argument(help="A TOML script of scenarios.")]) -> None:
    """Run scenarios against a scratch copy of a tenant, with its real models."""
    from bulkhead.gateway.verify.rehearsal.running import Rehearsal  # It loads the model library.

    with _about(file):
        script = read_script(file)
    with configured(quiet=True) as settings, ExitStack() as stack:
        live, described = None, None
        if script.tenant:
            db = Database.open(settings.home, reveal(settings.database_url))
            live = stack.enter_context(closing(db)), choose_tenant(db, script.tenant).id
        if script.tenant_file:
            with _about(file.parent / script.tenant_file):
                described = read_tenant_file(file.parent / script.tenant_file)
        if script.tenant and described and described.tenant != fold_name(script.tenant):
            fail(f"{file}: its tenant file is for {described.tenant}, not {script.tenant}.")
        rehearsal, failed = Rehearsal(settings, live, described), 0
        for scenario in script.scenarios:
            with _about(file):
                missed = asyncio.run(rehearsal.run(scenario))
            mark = typer.style("MISS", fg="red") if missed else typer.style("ok  ", fg="green")
            typer.echo("\n     ".join([f"{mark} {scenario.name}", *missed]))
            failed += bool(missed)
    total = len(script.scenarios)
    typer.echo(f"{total - failed} of {counted(total, 'scenario')} passed.")
    if failed:
        raise typer.Exit(1)


@contextmanager
def _about(file: Path) -> Iterator[None]:
    try:
        yield
    except BadFile as error:
        fail("\n".join(f"{file}: {fault}" for fault in str(error).splitlines()))
