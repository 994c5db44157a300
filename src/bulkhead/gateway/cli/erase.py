"""`bulkhead erase`."""

import asyncio
import sys
from typing import Annotated

import typer

from bulkhead.gateway.cli.session import TenantOption, choose_tenant, fail, opened
from bulkhead.gateway.contracts.commands import Call
from bulkhead.gateway.operations.erasure import erasing
from bulkhead.gateway.operations.erasure.commands import leavers_named
from bulkhead.gateway.operations.erasure.scrubbing import finish_scrubs
from bulkhead.gateway.operations.erasure.warning import warning
from bulkhead.routing.roles import Role

_ONE_TARGET = "Say what to erase, with one of --compartment, --person and --whole-tenant."


def erase(
    tenant: TenantOption = None,
    compartment: Annotated[str | None, typer.Option(help="A team's compartment.")] = None,
    person: Annotated[
        str | None, typer.Option(help="An account, such as `slack:T0001/U0001`, or its name.")
    ] = None,
    whole_tenant: Annotated[
        bool, typer.Option("--whole-tenant", help="All of the tenant that `--tenant` names.")
    ] = False,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask.")] = False,
    finish: Annotated[
        bool, typer.Option("--finish", help="Only finish an erasure that said it was not finished.")
    ] = False,
) -> None:
    """Erase a compartment, a person or a tenant for good. The gateway may go on running."""
    named = {"compartment": compartment, "person": person}
    target = {kind: name for kind, name in named.items() if name is not None}
    if len(target) + whole_tenant + finish != 1 or "" in target.values():
        fail(_ONE_TARGET)
    if whole_tenant:
        target = {"tenant": tenant or fail("To erase a whole tenant, name it with --tenant.")}
    with opened() as (_, db):
        if finish:
            typer.echo("Finished." if asyncio.run(finish_scrubs(db)) else "Nothing was unfinished.")
            return
        call = Call(db=db, tenant=choose_tenant(db, tenant), role=Role.TENANT_ADMIN, values=target)
        with db.transaction(read_only=True) as tx:
            leavers = leavers_named(tx, call)
            question = warning(tx, call, *leavers).replace("**", "")
        if not yes:
            _ask(question)
        typer.echo(asyncio.run(erasing.erase(call, *leavers)))


def _ask(question: str) -> None:
    typer.echo(f"{question}\n")
    if not sys.stdin.isatty():
        fail("Nothing was erased: add --yes.")
    if not typer.confirm("Erase it?"):
        fail("Nothing was erased.")
