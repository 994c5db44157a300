"""Gives the operator the admins' chat commands, from the same declarations."""

import asyncio
from collections.abc import Callable
from inspect import Parameter, Signature
from typing import Annotated

import typer
from rich.console import Console
from rich.markdown import Markdown

from bulkhead.adapters.commands import Option
from bulkhead.adapters.parsing import checked
from bulkhead.gateway.cli import tenants
from bulkhead.gateway.cli.session import TenantOption, choose_tenant, opened
from bulkhead.gateway.contracts.commands import Command
from bulkhead.gateway.contracts.paging import PAGE
from bulkhead.gateway.engine.commands.call import UnscopedCall
from bulkhead.gateway.engine.commands.help import option_help
from bulkhead.gateway.operations.commands import COMMANDS
from bulkhead.routing.roles import Role

_PANEL = "As in chat"
_SHELL_HELP = {
    "place": "As a tenant file writes it: `slack:T0001/C0001`",
    "persona": "How it behaves",
    "model": "A model's name, or `default`",
}


def install(cli: typer.Typer) -> None:
    groups = {"": cli}
    for command in COMMANDS.values():
        if not command.in_shell:
            continue
        group, _, word = command.spec.verb.rpartition(" ")
        if group not in groups:
            plural = "people" if group == "person" else f"{group}s"
            groups[group] = typer.Typer(no_args_is_help=True, help=f"Manage {plural}.")
            cli.add_typer(groups[group], name=group, rich_help_panel=_PANEL)
        add = groups[group].command(word, help=f"{command.spec.help}.", rich_help_panel=_PANEL)
        add(_as_function(command))
    tenants.install(groups["tenant"])


def _as_function(command: Command[UnscopedCall]) -> Callable[..., None]:
    def run(tenant: TenantOption, **given: str | None) -> None:
        if command.spec.verb.startswith("tenant "):
            tenant = tenant or given["name"]
        with opened() as (_, db):
            values = checked(command.spec, {name: text for name, text in given.items() if text})
            call = UnscopedCall(
                db=db, tenant=choose_tenant(db, tenant), role=Role.TENANT_ADMIN, values=values
            )
            reply = asyncio.run(_reply_to(command, call))
        show_markdown(reply)

    options = [option for option in command.spec.options if option is not PAGE]
    parameters = [_parameter(option, first=option is options[0]) for option in options]
    tenant = Parameter("tenant", Parameter.KEYWORD_ONLY, default=None, annotation=TenantOption)
    # Typer reads a command's options from its function's signature.
    run.__signature__ = Signature([*parameters, tenant])  # type: ignore[attr-defined]
    return run


def _parameter(option: Option, *, first: bool) -> Parameter:
    kind = typer.Argument if first else typer.Option
    declared = kind(help=f"{_SHELL_HELP.get(option.name, option_help(option))}.")
    annotation = Annotated[str | None, declared]
    default = Parameter.empty if option.required else None
    return Parameter(option.name, Parameter.KEYWORD_ONLY, default=default, annotation=annotation)


def show_markdown(reply: str) -> None:
    console, markdown = Console(), Markdown(reply, hyperlinks=False)
    if console.is_terminal:
        console.print(markdown)
        return
    # For a pipe, each item stays on one line, however long.
    roomy = console.options.update_width(len(reply) * 2 + console.width)
    for line in console.render_lines(markdown, roomy, pad=False):
        typer.echo("".join(segment.text for segment in line).rstrip())


async def _reply_to(command: Command[UnscopedCall], call: UnscopedCall) -> str:
    return (await call.carry_out(command)).text
