"""`bulkhead var`."""

from typing import Annotated

import typer

from bulkhead.gateway.cli.session import TenantOption, choose_compartment, fail, opened
from bulkhead.gateway.db.queries.audit import OPERATOR
from bulkhead.gateway.services.tool_servers.variables import clean_variable_name, set_variable

var = typer.Typer(no_args_is_help=True, help="Manage a compartment's plain settings for tools.")

_Name = Annotated[str, typer.Argument(help="Such as `REPO`.")]
_Value = Annotated[str, typer.Argument(help="The model is shown it, so never a credential.")]
_Compartment = Annotated[str, typer.Option(help="Whose variable.")]


@var.command("set")
def set_one(
    name: _Name, value: _Value, compartment: _Compartment, tenant: TenantOption = None
) -> None:
    """Keep a value, which a tool server's definition uses as `${var:NAME}`."""
    with opened() as (_, db):
        name, owner = clean_variable_name(name), choose_compartment(db, tenant, compartment)
        with db.transaction() as tx:
            set_variable(tx.compartment(owner).variables, name, value, by=OPERATOR)
    typer.echo(f"Set {name} for {compartment}.")


@var.command("list")
def list_all(compartment: _Compartment, tenant: TenantOption = None) -> None:
    """Print the names and their values."""
    with opened() as (_, db):
        owner = choose_compartment(db, tenant, compartment)
        with db.transaction(read_only=True) as tx:
            listed = tx.compartment(owner).variables.all()
    for name, each in listed.items():
        typer.echo(f"{name}  {each.value}  set {each.set_at:%Y-%m-%d} by {each.set_by}")


@var.command("remove")
def remove(name: _Name, compartment: _Compartment, tenant: TenantOption = None) -> None:
    """Remove a variable."""
    with opened() as (_, db):
        name, owner = clean_variable_name(name), choose_compartment(db, tenant, compartment)
        with db.transaction() as tx:
            if not tx.compartment(owner).variables.remove(name):
                fail(f"{compartment} has no variable {name}.")
    typer.echo(f"Removed {name}.")
