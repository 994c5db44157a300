"""`bulkhead doctor`, `verify` and `rehearse`."""

import asyncio
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import Annotated, Any

import typer
from rich.console import Console
from rich.progress import track

from bulkhead.adapters.wording import counted
from bulkhead.gateway.app.rehearsal.script import read_script
from bulkhead.gateway.base.settings import Settings
from bulkhead.gateway.base.toml_file import BadFile
from bulkhead.gateway.cli.session import choose_compartment, choose_tenant, configured, fail, opened
from bulkhead.gateway.db.unscoped.database import Database
from bulkhead.gateway.operations.tables import open_database
from bulkhead.gateway.operations.tenant_file.model import read_tenant_file
from bulkhead.gateway.operations.walls.last_verified import Verdict, keep_verified
from bulkhead.gateway.services.resolution.names import fold_name
from bulkhead.gateway.verify.canaries import Home
from bulkhead.routing.roles import Tenant

_COLOURS = {Verdict.LEAKED: "red", Verdict.UNPROVEN: "yellow"}


def doctor() -> None:
    """Check the tokens, scopes, intents, database and models, and say how to mend each failure."""
    with configured() as settings:
        if not asyncio.run(_print_checks(settings)):
            raise typer.Exit(1)


async def _print_checks(settings: Settings) -> bool:
    from bulkhead.gateway.app.doctor import examine  # It loads both platforms' libraries.

    all_well = True
    async for check in examine(settings):
        mark = typer.style("ok  ", fg="green") if check.ok else typer.style("FAIL", fg="red")
        mark = typer.style("warn", fg="yellow") if check.is_warning else mark
        typer.echo(f"{mark} {check.subject}: {check.detail}")
        all_well &= check.ok
    return all_well


def verify(
    tenant: Annotated[
        str | None, typer.Option(help="Only this tenant, or the one that has `--compartment`.")
    ] = None,
    compartment: Annotated[
        str | None, typer.Option(help="Report on this compartment, and name no other.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(help="The HTML report. By default `bulkhead-verify.html`.")
    ] = None,
) -> None:
    """Plant canaries in a scratch copy of the configuration, and prove that none crosses a wall."""
    # They load the model library.
    from bulkhead.gateway.verify import page, running, text
    from bulkhead.gateway.verify.report import report_on

    with opened() as (settings, db):
        focus = _focus(db, tenant, compartment) if compartment is not None else None
        # One compartment's canaries are looked for from the places of every tenant.
        tenants = _tenants(db, None if focus else tenant)
        out = out or Path(f"bulkhead-verify-{focus.name}.html" if focus else "bulkhead-verify.html")
        out = _fit_for_report(out, settings.home)
        outcome = running.verify(db, [each.id for each in tenants], focus, _progress, settings.home)
    report = report_on(outcome, focus)
    typer.echo(text.as_text(report))
    colour = _COLOURS.get(report.verdict, "green")
    typer.secho(f"\n{report.headline} ({counted(report.probes, 'probe')})", fg=colour, bold=True)
    try:
        for each in outcome.tenants:
            keep_verified(settings.home, each.id, outcome.of_tenant(each.id))
        out.write_text(page.as_html(report), encoding="utf-8")
    except OSError as error:
        fail(f"The result cannot be written: {error}")
    typer.echo(f"The report is in {out}")
    if outcome.verdict is not Verdict.HELD:
        if focus:
            fail("Not every wall held. For the other compartments, run it without --compartment.")
        raise typer.Exit(1)


def _tenants(db: Database, typed: str | None) -> list[Tenant]:
    with db.transaction(read_only=True) as tx:
        every = tx.tenants.all()
    return every if every and typed is None else [choose_tenant(db, typed)]


def _focus(db: Database, tenant: str | None, typed: str) -> Home:
    key = choose_compartment(db, tenant, typed)
    with db.transaction(read_only=True) as tx:
        return Home.of(key.tenant, tx.tenant(key.tenant).compartments.by_id([key.id])[key.id])


def _fit_for_report(path: Path, home: Path) -> Path:
    """Checked first, since the run may take minutes."""
    with suppress(RuntimeError):  # Then the tilde is part of its name.
        path = path.expanduser()
    if path.resolve().is_relative_to(home.resolve()):
        fail(
            "The report has names, which would outlast an erasure. "
            "Give --out a file outside BULKHEAD_HOME."
        )
    if path.is_dir():
        fail(f"{path} is a folder. Give --out a file, as in {path / 'walls.html'}.")
    if not path.parent.is_dir():
        fail(f"There is no folder {path.parent}.")
    if not os.access(path if path.exists() else path.parent, os.W_OK):
        fail(f"{path} cannot be written. Name another file with --out.")
    return path


def _progress(items: Sequence[Any], stage: str) -> Iterable[Any]:
    console = Console(stderr=True)
    if not console.is_terminal:
        return items
    return track(items, stage, console=console, transient=True)


def rehearse(file: Annotated[Path, typer.Argument(help="A TOML script of scenarios.")]) -> None:
    """Run scenarios against a scratch copy of a tenant, with its real models."""
    from bulkhead.gateway.app.rehearsal.running import Rehearsal  # It loads the model library.

    with _about(file):
        script = read_script(file)
    with configured(quiet=True) as settings, ExitStack() as stack:
        live, described = None, None
        if script.tenant:
            db = open_database(settings)
            live = stack.enter_context(closing(db)), choose_tenant(db, script.tenant).id
        if script.tenant_file:
            with _about(file.parent / script.tenant_file):
                described = read_tenant_file(file.parent / script.tenant_file)
        if script.tenant and described and described.tenant != fold_name(script.tenant):
            fail(f"{file}: its tenant file is for {described.tenant}, not {script.tenant}.")
        rehearsal, failed = Rehearsal(settings, live, described), 0
        for scenario in script.scenarios:
            with _about(file):
                missed = asyncio.run(rehearsal.run(scenario))
            mark = typer.style("MISS", fg="red") if missed else typer.style("ok  ", fg="green")
            typer.echo("\n     ".join([f"{mark} {scenario.name}", *missed]))
            failed += bool(missed)
    total = len(script.scenarios)
    typer.echo(f"{total - failed} of {counted(total, 'scenario')} passed.")
    if failed:
        raise typer.Exit(1)


@contextmanager
def _about(file: Path) -> Iterator[None]:
    try:
        yield
    except BadFile as error:
        fail("\n".join(f"{file}: {fault}" for fault in str(error).splitlines()))
