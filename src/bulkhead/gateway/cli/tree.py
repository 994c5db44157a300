"""Every command of the shell."""

from importlib.metadata import version
from typing import Annotated

import typer

from bulkhead.gateway.cli import (
    archives,
    audit,
    backups,
    chat_commands,
    console,
    doctor,
    erase,
    importing,
    init,
    installations,
    moving,
    rehearse,
    reindex,
    secrets,
    serve,
    tenants,
    usage,
    variables,
    verify,
)


def _print_version(wanted: bool) -> None:
    if wanted:
        typer.echo(version("bulkhead-gateway"))
        raise typer.Exit


def _root(
    _version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """One Slack app and one Discord bot for many teams, with walls between what they know."""


def build_cli() -> typer.Typer:
    cli = typer.Typer(
        name="bulkhead",
        callback=_root,
        no_args_is_help=True,
        add_completion=False,
        # Its tracebacks can show local variables, and so tokens.
        pretty_exceptions_enable=False,
        rich_markup_mode="markdown",
    )
    for command in (
        serve.serve,
        serve.worker,
        init.init,
        doctor.doctor,
        tenants.apply,
        tenants.explain,
        console.console,
        moving.discover,
        moving.dump,
        moving.schema,
        rehearse.rehearse,
        verify.verify,
        reindex.reindex,
        erase.erase,
        usage.usage,
        audit.audit,
        archives.export,
        backups.backup,
        backups.restore,
    ):
        cli.command()(command)
    cli.add_typer(secrets.secret, name="secret")
    cli.add_typer(variables.var, name="var")
    cli.add_typer(secrets.keys, name="keys")
    cli.add_typer(installations.installation, name="installation")
    cli.add_typer(importing.importing, name="import")
    chat_commands.install(cli)
    return cli
