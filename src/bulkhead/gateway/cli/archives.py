"""`bulkhead export` and `bulkhead import archive`."""

from pathlib import Path
from typing import Annotated

import typer
from rich.filesize import decimal

from bulkhead.adapters.wording import counted
from bulkhead.gateway.cli.importing import importing
from bulkhead.gateway.cli.session import (
    TenantOption,
    choose_compartment,
    choose_tenant,
    fail,
    opened,
)
from bulkhead.gateway.cli.transfers import destination, progress_bar, reading
from bulkhead.gateway.db.unscoped.database import Database
from bulkhead.gateway.services.resolution.names import fold_name
from bulkhead.routing.ids import CompartmentId, UserId
from bulkhead.routing.places import Space
from bulkhead.routing.roles import Tenant


def export(
    out: Annotated[Path, typer.Option(help="The zip file to write.")],
    tenant: TenantOption = None,
    compartment: Annotated[
        list[str] | None, typer.Option(help="A team's compartment. It may be repeated.")
    ] = None,
    person: Annotated[
        str | None, typer.Option(help="An account, such as `slack:T0001/U0001`, or its name.")
    ] = None,
    whole_tenant: Annotated[
        bool, typer.Option("--whole-tenant", help="All its compartments, personal ones too.")
    ] = False,
    force: Annotated[bool, typer.Option("--force", help="Replace the file.")] = False,
) -> None:
    """Write compartments to a zip, with no secret. The gateway may go on running."""
    from bulkhead.gateway.operations.archives.export import export_archive
    from bulkhead.gateway.operations.archives.next_steps import holdings

    if [bool(compartment), bool(person), whole_tenant].count(True) != 1:
        fail("Say what to export, with one of --compartment, --person and --whole-tenant.")
    with opened() as (settings, db):
        out, owner = destination(out, settings, force=force), choose_tenant(db, tenant)
        if compartment:
            chosen = list({choose_compartment(db, owner.name, name).id for name in compartment})
        else:
            chosen = _personal(db, owner, person) if person else _all(db, owner)
        with progress_bar("Exporting") as progress:
            done = export_archive(db, owner, chosen, out, progress)
    what = f"{counted(len(chosen), 'compartment')}, with {holdings(done.counts)}"
    typer.echo(f"Wrote {out} ({decimal(done.size)}): {what}.")


@importing.command("archive")
def load(
    file: Annotated[Path, typer.Argument(help="A zip that `export` wrote.")],
    tenant: Annotated[str | None, typer.Option(help="The tenant, if not the archive's.")] = None,
    compartment: Annotated[str | None, typer.Option(help="Another name for it.")] = None,
) -> None:
    """Load an export as new compartments, all or nothing."""
    from bulkhead.gateway.operations.archives.archive_file import ArchiveFile
    from bulkhead.gateway.operations.archives.importing import Wishes, import_archive
    from bulkhead.gateway.operations.archives.next_steps import next_steps

    with reading(file) as reader:
        archive = ArchiveFile(reader)
        with progress_bar("Checking") as progress:
            archive.check(progress)
        with opened() as (settings, db), progress_bar("Importing") as progress:
            wishes = Wishes(tenant=tenant, name=compartment, file_quota=settings.file_quota)
            done = import_archive(db, archive, wishes, progress)
    for line in next_steps(done):
        typer.echo(line)


def _all(db: Database, tenant: Tenant) -> list[CompartmentId]:
    with db.transaction(read_only=True) as tx:
        found = tx.tenant(tenant.id).compartments.all()
    return [each.id for each in found] or fail(f"{tenant.name} has no compartment.")


def _personal(db: Database, tenant: Tenant, typed: str) -> list[CompartmentId]:
    """With linked accounts, the one that was set aside is theirs too."""
    space, _, user = typed.strip().partition("/")
    with db.transaction(read_only=True) as tx:
        store = tx.tenant(tenant.id)
        named = {name: person for person, name in store.names.of_people().items()}
        person = named.get(fold_name(typed))
        if user:
            person = store.people.find(Space.parse(space), UserId(user))
        found = store.links.personal_compartments(person) if person else []
    return [each.id for each in found] or fail(f"{typed} has no compartment in {tenant.name}.")
