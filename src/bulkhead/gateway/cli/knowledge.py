"""`bulkhead knowledge`: a compartment's documents, and the sources of collections."""

import asyncio
import sys
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, TypeVar

import typer
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

from bulkhead.adapters.commands import Reply
from bulkhead.adapters.markdown import escape
from bulkhead.gateway.app.search import open_search
from bulkhead.gateway.cli.chat_commands import show_markdown
from bulkhead.gateway.cli.session import TenantOption, choose_compartment, choose_tenant, opened
from bulkhead.gateway.contracts.commands import Call, Upload
from bulkhead.gateway.db.stores import TenantStore
from bulkhead.gateway.db.unscoped.database import Database
from bulkhead.gateway.engine.commands.call import UnscopedCall
from bulkhead.gateway.features.knowledge import commands
from bulkhead.gateway.features.knowledge.access import Opener
from bulkhead.gateway.features.knowledge.adding import Adding
from bulkhead.gateway.features.knowledge.sources.folder import files_under, read_file
from bulkhead.gateway.features.knowledge.sources.source import SourceDown, printable
from bulkhead.gateway.features.knowledge.syncing import Syncing
from bulkhead.routing.roles import Role

T = TypeVar("T")
CompartmentOption = Annotated[str, typer.Option(help="The team compartment.")]

_SECONDS_BETWEEN_LINES = 5

knowledge = typer.Typer(no_args_is_help=True, help="Manage the documents that answers draw on.")


@knowledge.command()
def add(
    paths: Annotated[list[Path], typer.Argument(help="Files, or folders of them.")],
    compartment: CompartmentOption,
    tenant: TenantOption = None,
) -> None:
    """Add documents, in place of any of the same name. Run it again to resume."""
    with opened() as (settings, db), _progress() as progress:
        adding = Adding(Opener(_call(db, tenant, compartment)), None, progress)
        uploads = []
        for path in paths:
            try:
                found = list(files_under(path, settings.home)) if path.is_dir() else [_file(path)]
                uploads += [_upload(name, file) for name, file in found]
            except OSError as error:
                adding.outcome.problems.append(
                    (str(path), f"it could not be read ({error.strerror})")
                )
        outcome = asyncio.run(adding.add(uploads))
        if outcome.replaced:
            asyncio.run(db.scrub())
    show_markdown(outcome.describe())
    raise typer.Exit(bool(outcome.problems))


@knowledge.command("list")
def list_all(compartment: CompartmentOption, tenant: TenantOption = None) -> None:
    """List a compartment's documents, and the collections that it reads."""
    with opened() as (_, db):
        _show(commands.list_all, _call(db, tenant, compartment))


@knowledge.command()
def remove(
    document: Annotated[str, typer.Argument(help="Its name or id, from `knowledge list`.")],
    compartment: CompartmentOption,
    tenant: TenantOption = None,
) -> None:
    """Remove a document for good."""
    with opened() as (_, db):
        _show(commands.remove_document, _call(db, tenant, compartment, document=document))
        asyncio.run(db.scrub())


@knowledge.command()
def search(
    words: Annotated[list[str], typer.Argument(help="What to look for.")],
    compartment: CompartmentOption,
    tenant: TenantOption = None,
) -> None:
    """Search a compartment's documents and collections, as its assistant would."""
    with opened() as (settings, db):
        key, opener = (
            choose_compartment(db, tenant, compartment),
            Opener(_call(db, tenant, compartment)),
        )
        collections = [each.id for each in asyncio.run(opener.run(lambda at: at.collections()))]
        finding = open_search(settings, db).find_knowledge(
            key, " ".join(words), collections, limit=commands.FOUND
        )
        show_markdown(commands.describe_found(asyncio.run(finding)))


@knowledge.command()
def unanswered(compartment: CompartmentOption, tenant: TenantOption = None) -> None:
    """List the questions that no document answered."""
    with opened() as (_, db):
        _show(commands.unanswered, _call(db, tenant, compartment))


@knowledge.command()
def sync(
    collection: Annotated[str | None, typer.Argument(help="By default all.")] = None,
    tenant: TenantOption = None,
) -> None:
    """Bring collections into step with their sources. Only what has changed is fetched."""
    with opened() as (settings, db):
        owner, is_whole = choose_tenant(db, tenant), True

        async def write(work: Callable[[TenantStore], T]) -> T:
            return await db.write(lambda tx: work(tx.tenant(owner.id)))

        for each in asyncio.run(write(lambda store: commands.collections_meant(store, collection))):
            try:
                with _progress() as progress:
                    syncing = Syncing(
                        collection=each,
                        write=write,
                        home=settings.home,
                        retries=True,
                        progress=progress,
                    )
                    outcome = asyncio.run(syncing.run())
                is_whole &= not outcome.problems
                show_markdown(f"`{each.name}`: {outcome.describe()}")
            except SourceDown as down:
                is_whole = False
                show_markdown(f"`{each.name}` keeps its last good copy: {escape(str(down))}.")
        asyncio.run(db.scrub())
    raise typer.Exit(not is_whole)


def _call(db: Database, tenant: str | None, compartment: str, **values: str) -> Call:
    choose_compartment(db, tenant, compartment)  # It suggests a name, if this one is mistyped.
    values["compartment"] = compartment
    return UnscopedCall(
        db=db, tenant=choose_tenant(db, tenant), role=Role.TENANT_ADMIN, values=values
    )


def _show(handler: Callable[[Call], Awaitable[Reply]], call: Call) -> None:
    async def reply() -> Reply:
        return await handler(call)

    show_markdown(asyncio.run(reply()).text)


def _file(path: Path) -> tuple[str, Path]:
    return printable(path.name), path.resolve(strict=True)


def _upload(name: str, path: Path) -> Upload:
    return Upload(name, lambda most_bytes: asyncio.to_thread(read_file, path))


@contextmanager
def _progress() -> Iterator[Callable[[str, float], None]]:
    """A bar in a terminal, and elsewhere a line now and then."""
    if sys.stderr.isatty():
        columns = BarColumn(), TaskProgressColumn(), TextColumn("{task.description}", markup=False)
        with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
            task = bar.add_task("", total=1)
            yield lambda name, share: bar.update(task, description=name, completed=share)
        return
    last_line = time.monotonic()

    def tell(name: str, share: float) -> None:
        nonlocal last_line
        if time.monotonic() - last_line >= _SECONDS_BETWEEN_LINES:
            last_line = time.monotonic()
            typer.echo(f"{share:.0%} done, at {name}", err=True)

    yield tell
