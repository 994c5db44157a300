"""Every command of the shell."""

from importlib.metadata import version
from typing import Annotated

import typer

from bulkhead.gateway.cli import (
    archives,
    chat_commands,
    checks,
    importing,
    init,
    installations,
    reports,
    secrets,
    serve,
    tenant_file,
    tenants,
    variables,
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
        checks.doctor,
        tenant_file.apply,
        tenant_file.explain,
        tenants.console,
        tenant_file.discover,
        tenant_file.dump,
        tenant_file.schema,
        checks.rehearse,
        checks.verify,
        tenants.reindex,
        tenants.erase,
        reports.usage,
        reports.audit,
        archives.export,
        archives.backup,
        archives.restore,
    ):
        cli.command()(command)
    cli.add_typer(secrets.secret, name="secret")
    cli.add_typer(variables.var, name="var")
    cli.add_typer(secrets.keys, name="keys")
    cli.add_typer(installations.installation, name="installation")
    cli.add_typer(importing.importing, name="import")
    chat_commands.install(cli)
    return cli
