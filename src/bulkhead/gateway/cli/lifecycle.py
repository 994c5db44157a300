"""`bulkhead tenant create` and `tenant list`, which no tenant's admin can run."""

from typing import Annotated

import typer

from bulkhead.gateway.cli.session import fail, opened
from bulkhead.gateway.operations.lifecycle.parties import describe_state, of_tenant
from bulkhead.gateway.operations.tenant_file.enrolment import is_new_space
from bulkhead.gateway.services.resolution.names import clean_name
from bulkhead.gateway.services.routes.written_places import read_space


def install(tenant: typer.Typer) -> None:
    tenant.command("create")(create)
    tenant.command("list")(list_all)


def create(
    name: Annotated[str, typer.Argument(help="The new tenant's name.")],
    space: Annotated[
        str, typer.Option(help="Its first space, such as `slack:T0001`, whose admins run it.")
    ],
) -> None:
    """Make a tenant, and enrol its first workspace or server."""
    with opened() as (_, db), db.transaction() as tx:
        name, first = clean_name(name), read_space(space)
        if tx.tenants.named(name):
            fail(f"There is already a tenant {name}. `bulkhead space create` adds a space to it.")
        tenant = tx.tenants.create(name, first)
        if is_new_space(tx, tenant, first):
            tx.tenants.enrol(tenant.id, first)
    typer.echo(f"Made tenant {name}, with {first}. Next: bulkhead profile create NAME")


def list_all() -> None:
    """List the tenants, with their state."""
    with opened() as (_, db), db.transaction(read_only=True) as tx:
        lines = []
        for tenant in tx.tenants.all():
            held = tx.tenant(tenant.id).suspensions.of(*of_tenant(tenant).subjects)
            lines.append(f"{tenant.name}: {describe_state(held).replace('`', '')}")
    typer.echo("\n".join(lines) or "There is no tenant yet.")
