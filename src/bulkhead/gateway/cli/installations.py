"""`bulkhead installation`."""

from typing import Annotated

import typer

from bulkhead.gateway.cli.session import fail, opened
from bulkhead.gateway.db.queries.installations import SealedInstallation
from bulkhead.gateway.services.routes.written_places import read_space
from bulkhead.gateway.services.secrets.grants import open_grant, withdraw
from bulkhead.gateway.services.secrets.keyring import KeyProblem, Keyring
from bulkhead.routing.suspensions import Cause

installation = typer.Typer(
    no_args_is_help=True, help="Manage the Slack workspaces that have installed the app."
)

_HOW_TO_ENROL = (
    "To enrol one: `bulkhead tenant create NAME --space SPACE`, or `bulkhead space create SPACE "
    "--tenant NAME`. A workspace chooses its own name, so ask its owner for its id."
)


@installation.command("list")
def list_all(
    waiting: Annotated[bool, typer.Option("--waiting", help="Only those in no tenant.")] = False,
) -> None:
    """List them, with their tenants."""
    with opened() as (settings, db), db.transaction(read_only=True) as tx:
        stored, tenants = tx.installations.all(), tx.installations.tenant_names()
    unenrolled = [each for each in stored if each.is_workspace and each.space not in tenants]
    shown = unenrolled if waiting else stored
    for each in shown:
        state = f"tenant {tenants[each.space]}" if each.space in tenants else "waiting"
        if not each.is_workspace:
            state = "organisation"
        name = _name(Keyring(settings.home), each)
        typer.echo(f"{each.space}  installed {each.installed_at:%Y-%m-%d}  {state}  {name}")
    if not shown:
        typer.echo("None is waiting." if waiting else "No workspace has installed the app.")
    if unenrolled:
        typer.echo(_HOW_TO_ENROL, err=True)


@installation.command()
def remove(space: Annotated[str, typer.Argument(help="Such as `slack:T0001`.")]) -> None:
    """Delete a workspace's token. Its space is suspended until it installs the app again."""
    with opened() as (_, db):
        with db.transaction() as tx:
            stored = tx.installations.of(read_space(space))
            if stored is None:
                fail(f"{space} has not installed the app. See `bulkhead installation list`.")
            withdraw(tx, stored.space, stored.installed_at, Cause.UNINSTALLED)
        db.backend.scrub()
    typer.echo(f"Deleted the token of {stored.space}. Only its admins can uninstall the app there.")


def _name(keyring: Keyring, stored: SealedInstallation) -> str:
    """Quoted and escaped, since a stranger wrote it."""
    try:
        return repr(open_grant(keyring, stored).installation.name)
    except KeyProblem:
        return "(cannot be opened: run `bulkhead doctor`)"
