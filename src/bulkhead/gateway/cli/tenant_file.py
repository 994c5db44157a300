"""`bulkhead apply`, `explain`, `discover`, `dump` and `schema`."""

from pathlib import Path
from typing import Annotated

import typer

from bulkhead.adapters.listing import ListedSpace
from bulkhead.adapters.wording import counted, visible
from bulkhead.gateway.base.toml_file import BadFile, parse_toml, read_text
from bulkhead.gateway.cli.session import TenantOption, choose_tenant, fail, opened
from bulkhead.gateway.cli.surveying import survey
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.operations.explain import explain_place
from bulkhead.gateway.operations.importers import discovery
from bulkhead.gateway.operations.tenant_file.applying_files import apply_file
from bulkhead.gateway.operations.tenant_file.dump import dump as dump_tenant
from bulkhead.gateway.operations.tenant_file.enrolment import DEMO_TENANT
from bulkhead.gateway.operations.tenant_file.schema import tenant_schema
from bulkhead.gateway.operations.tenant_file.server_trials import Trials
from bulkhead.gateway.services.resolution.names import clean_name, unused_name
from bulkhead.gateway.services.routes.written_places import read_place, read_space
from bulkhead.gateway.services.secrets.keyring import Keyring


def apply(
    file: Annotated[Path, typer.Argument(help="A TOML file that describes one tenant.")],
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only print the plan.")] = False,
    force: Annotated[
        bool,
        typer.Option("--force", help="Also open what was closed in chat, or has more readers."),
    ] = False,
) -> None:
    """Make a tenant agree with a file, all or nothing."""
    try:
        data = parse_toml(read_text(file))
        with opened() as (settings, db):
            trials = Trials(db, Keyring(settings.home))
            plan = apply_file(trials, data, dry_run=dry_run, force=force)
    except BadFile as error:
        faults = [f"{file}: {fault}" for fault in str(error).splitlines()]
        fail("\n".join([*faults, "Nothing was changed."]))
    for line in plan:
        typer.echo(line.replace("`", ""))
    if all(line.startswith("!") for line in plan):
        typer.echo("Nothing to change.")
    else:
        typer.echo("This was a dry run, so nothing was changed." if dry_run else "Applied.")


def explain(
    place: Annotated[str, typer.Argument(help="As a tenant file writes it: `slack:T0001/C0001`.")],
) -> None:
    """Print the chain that the resolver walks for a place, and where it ends."""
    with opened() as (_, db), db.transaction(read_only=True) as tx:
        for line in explain_place(tx, read_place(place)):
            typer.echo(line.replace("`", ""))


def discover(
    space: Annotated[
        list[str] | None, typer.Option(help="Only this space, as `slack:T0001`. Repeat it.")
    ] = None,
    toml: Annotated[bool, typer.Option("--toml", help="Print a starting tenant file.")] = False,
    tenant: Annotated[
        str | None, typer.Option(help="Only its spaces, and those that are in no tenant.")
    ] = None,
) -> None:
    """List the channels that the bot can see, with their audiences and routes."""
    with opened() as (settings, db):
        wanted, name = [read_space(each) for each in space or []], tenant and clean_name(tenant)
        spaces = survey(settings, db, wanted, name)
        if absent := set(wanted) - {each.space for each in spaces}:
            fail(f"The bot is not in {absent.pop()}. `bulkhead doctor` lists its spaces.")
        with db.transaction(read_only=True) as tx:
            owners = {each.space: tx.tenants.of_space(each.space) for each in spaces}
            names = {space: owner.name for space, owner in owners.items() if owner}
            spaces = [each for each in spaces if each.space in (wanted or owners)]
            spaces = [each for each in spaces if not name or names.get(each.space, name) == name]
            if not spaces:
                fail("The bot is in no such space. `bulkhead doctor` lists its spaces.")
            if toml:
                enrolled = {names[each.space] for each in spaces if each.space in names}
                name = name or _only_tenant(tx, spaces, enrolled)
                print_file(discovery.starting_file(tx, name, spaces))
            else:
                tables = [_table(tx, each, names.get(each.space)) for each in spaces]
                typer.echo("\n\n".join(tables))


def dump(tenant: TenantOption = None) -> None:
    """Print a tenant's live set-up as a tenant file."""
    with opened() as (_, db):
        chosen = choose_tenant(db, tenant)
        with db.transaction(read_only=True) as tx:
            file, left_out = dump_tenant(tx, chosen)
    print_file(file)
    for line in left_out:
        typer.echo(line, err=True)


def schema() -> None:
    """Print the tenant file's JSON Schema, for editors."""
    print_file(tenant_schema())


def print_file(text: str) -> None:
    """As UTF-8, whatever the terminal's encoding is."""
    typer.echo(text.encode(errors="replace"), nl=False)


def _only_tenant(tx: Transaction, spaces: list[ListedSpace], enrolled: set[str]) -> str:
    """Anybody can add a public bot to a server, so a space joins a tenant only when asked."""
    strangers = [each for each in spaces if tx.tenants.of_space(each.space) is None]
    if len(enrolled) + len(strangers) > 1:
        fail("These spaces are not all in one tenant. Choose with --space or --tenant.")
    taken = {DEMO_TENANT, *(tenant.name for tenant in tx.tenants.all())}
    return enrolled.pop() if enrolled else unused_name(spaces[0].name, taken)


def _table(tx: Transaction, listed: ListedSpace, tenant: str | None) -> str:
    rows = [("CHANNEL", "PLACE", "AUDIENCE", "ROUTE")]
    for seen in discovery.sightings(tx, listed):
        route = seen.described + ("" if seen.channel.joined else "; the bot is not in it")
        name = visible(discovery.label(seen.channel))
        rows.append((name, str(seen.channel.place), seen.audience, route))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    whose = f"tenant {tenant}" if tenant else "in no tenant"
    title = f"{visible(listed.name)} ({listed.space}), {whose}"
    return "\n".join([f"{title}: {counted(len(listed.channels), 'channel')}", *lines])
