"""`bulkhead backup` and `bulkhead restore`."""

import sys
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Annotated

import typer
from rich.filesize import decimal

from bulkhead.adapters.wording import counted
from bulkhead.gateway.base.settings import Settings, reveal
from bulkhead.gateway.cli.session import configured, fail, opened
from bulkhead.gateway.cli.transfers import destination, progress_bar, reading
from bulkhead.gateway.db.errors import AlreadyServed, StoreError
from bulkhead.gateway.db.queries.audit import AuditKind
from bulkhead.gateway.db.unscoped.database import Database
from bulkhead.gateway.services.secrets.keyring import KeyProblem, Keyring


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
        db = Database.open(settings.home, reveal(settings.database_url))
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
