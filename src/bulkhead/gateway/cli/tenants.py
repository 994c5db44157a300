"""`bulkhead apply` and `bulkhead explain`."""

from pathlib import Path
from typing import Annotated

import typer

from bulkhead.gateway.base.toml_file import BadFile, parse_toml, read_text
from bulkhead.gateway.cli.session import fail, opened
from bulkhead.gateway.features.bindings.explain import explain_place
from bulkhead.gateway.operations.tenant_file.applying_files import apply_file
from bulkhead.gateway.operations.tenant_file.server_trials import Trials
from bulkhead.gateway.services.routes.written_places import read_place
from bulkhead.gateway.services.secrets.keyring import Keyring


def apply(
    file: Annotated[Path, typer.Argument(help="A TOML file that describes one tenant.")],
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only print the plan.")] = False,
    force: Annotated[
        bool,
        typer.Option("--force", help="Also open what was closed in chat, or has more readers."),
    ] = False,
) -> None:
    """Make a tenant agree with a file, all or nothing."""
    try:
        data = parse_toml(read_text(file))
        with opened() as (settings, db):
            trials = Trials(db, Keyring(settings.home))
            plan = apply_file(trials, data, dry_run=dry_run, force=force)
    except BadFile as error:
        faults = [f"{file}: {fault}" for fault in str(error).splitlines()]
        fail("\n".join([*faults, "Nothing was changed."]))
    for line in plan:
        typer.echo(line.replace("`", ""))
    if all(line.startswith("!") for line in plan):
        typer.echo("Nothing to change.")
    else:
        typer.echo("This was a dry run, so nothing was changed." if dry_run else "Applied.")


def explain(
    place: Annotated[str, typer.Argument(help="As a tenant file writes it: `slack:T0001/C0001`.")],
) -> None:
    """Print the chain that the resolver walks for a place, and where it ends."""
    with opened() as (_, db), db.transaction(read_only=True) as tx:
        for line in explain_place(tx, read_place(place)):
            typer.echo(line.replace("`", ""))
