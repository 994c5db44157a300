"""`bulkhead export`, `import archive`, `backup` and `restore`."""

import sys
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console
from rich.filesize import decimal
from rich.progress import Progress as Bar

from bulkhead.adapters.wording import counted
from bulkhead.gateway.base.settings import Settings
from bulkhead.gateway.cli.session import (
    TenantOption,
    choose_compartment,
    choose_tenant,
    configured,
    fail,
    opened,
)
from bulkhead.gateway.db.errors import AlreadyServed, StoreError
from bulkhead.gateway.db.queries.audit import AuditKind
from bulkhead.gateway.db.unscoped.database import Database
from bulkhead.gateway.operations.archives.zip_reading import BadZip, ZipReader, zip_reader
from bulkhead.gateway.operations.archives.zip_writing import Progress
from bulkhead.gateway.operations.tables import open_database
from bulkhead.gateway.services.resolution.names import fold_name
from bulkhead.gateway.services.secrets.keyring import KeyProblem, Keyring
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


def import_archive(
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


def backup(
    out: Annotated[Path, typer.Option(help="The zip file to write.")],
    force: Annotated[bool, typer.Option("--force", help="Replace the file.")] = False,
) -> None:
    """Copy the whole database to a zip. The gateway may go on running."""
    from bulkhead.gateway.operations.backups.backup import take_backup

    with opened() as (settings, db), progress_bar("Backing up") as progress:
        out = destination(out, settings, force=force)
        if not _tenant_names(db):  # Or a scheduled backup of the wrong place would seem to work.
            fail(f"There is nothing to back up: {db.backend} has no tenant.")
        manifest = take_backup(db, out, progress)
    tenants = counted(manifest.rows["tenants"], "tenant")
    compartments = counted(manifest.rows["compartments"], "compartment")
    typer.echo(f"Wrote {out} ({decimal(out.stat().st_size)}): {tenants}, with {compartments}.")
    if manifest.key_ids:
        keys = Keyring(settings.home).path
        typer.echo(f"Its secrets open only with {keys}, which is not in it. Keep a copy apart.")


def restore(
    file: Annotated[Path | None, typer.Argument(help="A zip that `backup` wrote.")] = None,
    yes: Annotated[bool, typer.Option("--yes", help="Replace what is there, unasked.")] = False,
    resume: Annotated[bool, typer.Option("--resume", help="End the pause afterwards.")] = False,
) -> None:
    """Replace the whole database with a backup. The install is then paused."""
    if file and not resume:
        _restore(file, yes=yes)
    elif resume and not file:
        _resume()
    else:
        fail("Run `bulkhead restore FILE`, and when all is in order `bulkhead restore --resume`.")


def _restore(file: Path, *, yes: bool) -> None:
    from bulkhead.gateway.operations.backups.restore import BackupFile, restore_backup

    with reading(file) as reader, configured() as settings:
        saved = BackupFile(reader)
        taken = f"the backup of {saved.manifest.made_at:%Y-%m-%d %H:%M} UTC"
        with progress_bar("Checking") as progress:
            saved.check(progress)
        with _alone_in(settings) as db:
            if (names := _tenant_names(db)) and not yes:
                _confirm(f"This replaces all in {db.backend} ({', '.join(names)}) with {taken}.")
            with progress_bar("Restoring") as progress:
                done = restore_backup(db, saved, progress)
    typer.echo(f"Restored {taken}.")
    if done.unfinished:
        typer.echo(f"Gave up {counted(done.unfinished, 'turn')} that had not ended by then.")
    if done.erased_again:
        typer.echo(f"Repeated {counted(done.erased_again, 'erasure')} made since then.")
    if changes := done.undone[AuditKind.ADMIN]:
        typer.echo(f"It undoes {counted(changes, 'admin change')}: `bulkhead audit` has them.")
    if problem := _key_problem(Keyring(settings.home), saved.manifest.key_ids):
        typer.secho(f"Secrets will not open: {problem}. Put your copy there.", fg="yellow")
    typer.echo(
        "The install is paused. Do again whatever was closed or revoked since the backup, "
        "and then run `bulkhead restore --resume`."
    )


def _resume() -> None:
    from bulkhead.gateway.operations.backups.restore import resume_install

    with opened() as (_, db):
        passed_over = resume_install(db)
    if passed_over:
        typer.echo(f"Passed over {counted(passed_over, 'scheduled run')} that may have been made.")
    typer.echo("Resumed.")


@contextmanager
def _alone_in(settings: Settings) -> Iterator[Database]:
    try:
        db = open_database(settings)
    except StoreError as error:
        fail(f"{error}\nIf it is past use, restore into a new BULKHEAD_HOME or an empty database.")
    try:
        with closing(db), db.serving():
            yield db
    except AlreadyServed:
        fail(f"`bulkhead serve` is using {db.backend}. Stop it first. Nothing was changed.")


def _tenant_names(db: Database) -> list[str]:
    with db.transaction(read_only=True) as tx:
        return [tenant.name for tenant in tx.tenants.all()]


def _confirm(warning: str) -> None:
    if not (sys.stdin.isatty() and typer.confirm(f"{warning} Go ahead?")):
        fail(f"{warning} Nothing was changed. To go ahead, add --yes.")


def _key_problem(keyring: Keyring, needed: Collection[str]) -> str | None:
    try:
        missing = sorted(set(needed) - keyring.ids())
    except KeyProblem as problem:
        return str(problem)
    return f"{keyring.path} lacks key {', '.join(missing)}" if missing else None


@contextmanager
def progress_bar(title: str) -> Iterator[Progress]:
    console = Console(stderr=True)
    if not console.is_terminal:
        yield lambda done, total: None
        return
    with Bar(console=console, transient=True) as bar:
        task = bar.add_task(title, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


@contextmanager
def reading(file: Path) -> Iterator[ZipReader]:
    try:
        with zip_reader(file.expanduser()) as reader:
            yield reader
    except BadZip as error:
        fail(f"{file} {error}. Nothing was changed.")


def destination(out: Path, settings: Settings, *, force: bool) -> Path:
    out = out.expanduser()
    if out.resolve().is_relative_to(settings.home.resolve()):
        fail(f"Choose a file outside {settings.home}: that folder must hold nothing once erased.")
    if out.is_file() and not force:
        fail(f"{out} is already there. Choose another name, or add --force to replace it.")
    return out
