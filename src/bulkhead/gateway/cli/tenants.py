"""What only the operator does: `tenant create`, `tenant list`, `console`, `erase`, `reindex`."""

import asyncio
import sys
from typing import Annotated

import typer
from rich.console import Console
from rich.progress import track

from bulkhead.adapters.wording import counted
from bulkhead.gateway.app.search import open_search
from bulkhead.gateway.cli.session import TenantOption, choose_tenant, fail, opened
from bulkhead.gateway.db.handle import CompartmentKey
from bulkhead.gateway.db.queries.audit import AuditKind
from bulkhead.gateway.db.queries.console_tokens import Bearer
from bulkhead.gateway.db.unscoped.database import Database
from bulkhead.gateway.engine.commands.call import UnscopedCall
from bulkhead.gateway.operations.console_sign_in import LINK_TERMS, sign_in_link
from bulkhead.gateway.operations.erasure import erasing
from bulkhead.gateway.operations.erasure.commands import leavers_named
from bulkhead.gateway.operations.erasure.scrubbing import finish_scrubs
from bulkhead.gateway.operations.erasure.warning import warning
from bulkhead.gateway.operations.lifecycle.parties import describe_state, of_tenant
from bulkhead.gateway.operations.tenant_file.enrolment import is_new_space
from bulkhead.gateway.services.resolution.names import clean_name, fold_name
from bulkhead.gateway.services.routes.written_places import read_space
from bulkhead.gateway.services.search import Search
from bulkhead.routing.roles import Role

SignOut = Annotated[
    bool, typer.Option("--sign-out-all", help="Instead, end the tenant's sessions and links.")
]
_ONE_TARGET = "Say what to erase, with one of --compartment, --person and --whole-tenant."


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


def console(tenant: TenantOption = None, sign_out_all: SignOut = False) -> None:
    """Print a link that signs the operator in to the web console."""
    with opened() as (settings, db):
        chosen = choose_tenant(db, tenant)
        if sign_out_all:
            with db.transaction() as tx:
                ended = tx.console_tokens.revoke_all(chosen.id)
                tx.tenant(chosen.id).audit.record(AuditKind.ADMIN, "console.revoke", passes=ended)
            typer.echo(f"Ended {counted(ended, 'session or link', 'sessions and links')}.")
            return
        with db.transaction() as tx:
            link = sign_in_link(tx, settings, Bearer(chosen.id))
    typer.echo(link)
    typer.echo(f"{LINK_TERMS} It needs `bulkhead serve` to be running.", err=True)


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
        call = UnscopedCall(
            db=db, tenant=choose_tenant(db, tenant), role=Role.TENANT_ADMIN, values=target
        )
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


def reindex(
    tenant: Annotated[str | None, typer.Option(help="Only this tenant.")] = None,
    compartment: Annotated[str | None, typer.Option(help="Only this compartment.")] = None,
) -> None:
    """Rebuild the search indexes. The gateway may go on running."""
    with opened() as (settings, db):
        chosen = _compartments(db, tenant, compartment)
        entries = asyncio.run(_rebuild(open_search(settings, db), chosen))
    typer.echo(
        f"Indexed {counted(entries, 'entry', 'entries')} in {counted(len(chosen), 'compartment')}."
    )


def _compartments(db: Database, tenant: str | None, name: str | None) -> list[CompartmentKey]:
    only = choose_tenant(db, tenant) if tenant or name else None
    with db.transaction(read_only=True) as tx:
        keys = [
            CompartmentKey(owner.id, compartment.id)
            for owner in ([only] if only else tx.tenants.all())
            for compartment in tx.tenant(owner.id).compartments.all()
            if name is None or compartment.name == fold_name(name)
        ]
    if name and not keys:
        fail(f"There is no compartment {name}. `bulkhead routes` shows their names.")
    return keys


async def _rebuild(search: Search, compartments: list[CompartmentKey]) -> int:
    console = Console(stderr=True)
    progress = track(compartments, "Indexing", console=console, disable=not console.is_terminal)
    return sum([await search.reindex(compartment) for compartment in progress])
