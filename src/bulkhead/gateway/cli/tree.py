"""Every command of the shell."""

import pkgutil
from importlib.metadata import version
from typing import Annotated

import typer

_COMMANDS = {
    "serve": "serve:serve",
    "worker": "serve:worker",
    "init": "init:init",
    "doctor": "checks:doctor",
    "apply": "tenant_file:apply",
    "explain": "tenant_file:explain",
    "console": "tenants:console",
    "discover": "tenant_file:discover",
    "dump": "tenant_file:dump",
    "schema": "tenant_file:schema",
    "rehearse": "checks:rehearse",
    "verify": "checks:verify",
    "reindex": "tenants:reindex",
    "erase": "tenants:erase",
    "usage": "reports:usage",
    "audit": "reports:audit",
    "export": "archives:export",
    "backup": "archives:backup",
    "restore": "archives:restore",
    "knowledge": "knowledge:knowledge",
    "secret": "secrets:secret",
    "var": "variables:var",
    "keys": "secrets:keys",
    "installation": "installations:installation",
    "import": "importing:importing",
}
"""Where each is in this folder, so that one can be loaded without the others."""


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


def build_cli(only: str = "") -> typer.Typer:
    """Give the command that is to run as `only`, and the others may be left out."""
    cli = typer.Typer(
        name="bulkhead",
        callback=_root,
        no_args_is_help=True,
        add_completion=False,
        # Its tracebacks can show local variables, and so tokens.
        pretty_exceptions_enable=False,
        rich_markup_mode="markdown",
    )
    for name in [only] if only in _COMMANDS else _COMMANDS:
        command = pkgutil.resolve_name(f"bulkhead.gateway.cli.{_COMMANDS[name]}")
        if isinstance(command, typer.Typer):
            cli.add_typer(command, name=name)
        else:
            cli.command(name)(command)
    if only not in _COMMANDS:
        from bulkhead.gateway.cli import chat_commands

        chat_commands.install(cli)
    return cli
