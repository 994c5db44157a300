"""`bulkhead reindex`."""

import asyncio
from typing import Annotated

import typer
from rich.console import Console
from rich.progress import track

from bulkhead.adapters.wording import counted
from bulkhead.gateway.app.search import open_search
from bulkhead.gateway.cli.session import choose_tenant, fail, opened
from bulkhead.gateway.db.handle import CompartmentKey
from bulkhead.gateway.db.unscoped.database import Database
from bulkhead.gateway.services.resolution.names import fold_name
from bulkhead.gateway.services.search import Search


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
