"""`bulkhead import`. Reading another gateway's set-up opens no database."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from bulkhead.adapters.wording import visible
from bulkhead.gateway.base.refusal import BadName, Refusal
from bulkhead.gateway.base.toml_file import BadFile
from bulkhead.gateway.cli.archives import import_archive
from bulkhead.gateway.cli.session import fail
from bulkhead.gateway.cli.tenant_file import print_file
from bulkhead.gateway.contracts.file_values import read_account
from bulkhead.gateway.operations.importers.importing import Request, tenant_file_from
from bulkhead.gateway.operations.importers.placing import Choices
from bulkhead.gateway.operations.importers.rules import PLATFORMS, Source
from bulkhead.gateway.services.resolution.names import clean_name
from bulkhead.gateway.services.routes.admit import read_admit
from bulkhead.gateway.services.routes.written_places import check_people, read_space
from bulkhead.gateway.services.secrets.recognising import without_credentials
from bulkhead.routing.bindings import Admit
from bulkhead.routing.ids import MalformedId
from bulkhead.routing.places import Space

importing = typer.Typer(no_args_is_help=True, help="Bring in an archive, or another set-up.")
importing.command("archive")(import_archive)
_Path = Annotated[Path, typer.Argument(help="Its home folder, or its configuration file alone.")]
_Spaces = Annotated[
    list[str] | None,
    typer.Option(help="A space to import, as `slack:T0001`. Repeat it. The first runs the tenant."),
]
_Tenant = Annotated[str, typer.Option(help="The tenant that the file describes.")]
_CatchAll = Annotated[
    bool, typer.Option("--catch-all", help="Let a default or a wildcard bind a whole space.")
]
_Memories = Annotated[
    bool, typer.Option("--memories", help="Bring in memory files, as suggestions to review.")
]
_Owner = Annotated[
    str | None, typer.Option(help="Who reviews the private memories, as `SPACE/USER_ID`.")
]


@importing.command()
def hermes(
    path: _Path,
    space: _Spaces = None,
    tenant: _Tenant = "hermes",
    catch_all: _CatchAll = False,
    memories: _Memories = False,
    owner: _Owner = None,
    admit: Annotated[
        str | None, typer.Option(help="Whom Hermes admitted, if no file says: `members`, or ids.")
    ] = None,
) -> None:
    """Print a Hermes Agent set-up as a tenant file. The report goes to standard error."""
    from bulkhead.gateway.operations.importers.hermes import read_hermes

    notes: list[str] = []
    with _plain_failures():
        source = read_hermes(path, notes)
        spaces = _spaces(space, source)
        choices = Choices(catch_all, _admitted(admit, spaces) if admit else None)
        _print(source, _request(tenant, spaces, choices, memories, owner), notes)


@importing.command()
def openclaw(
    path: _Path,
    space: _Spaces = None,
    tenant: _Tenant = "openclaw",
    catch_all: _CatchAll = False,
    memories: _Memories = False,
    owner: _Owner = None,
    account: Annotated[
        str | None, typer.Option(help="The bot whose place Bulkhead takes, if not the default.")
    ] = None,
) -> None:
    """Print an OpenClaw set-up as a tenant file. The report goes to standard error."""
    from bulkhead.gateway.operations.importers.openclaw import read_openclaw

    notes: list[str] = []
    with _plain_failures():
        source = read_openclaw(path, notes, account)
        request = _request(tenant, _spaces(space, source), Choices(catch_all), memories, owner)
        _print(source, request, notes)


@contextmanager
def _plain_failures() -> Iterator[None]:
    try:
        yield
    except (BadFile, BadName, MalformedId, Refusal) as error:
        fail(visible(without_credentials(str(error))))


def _spaces(typed: list[str] | None, source: Source) -> list[Space]:
    words = [word for each in typed or [] for word in each.replace(",", " ").split()]
    spaces = list(dict.fromkeys(map(read_space, words)))
    if not spaces or any(space.platform not in PLATFORMS for space in spaces):
        named = sorted({f"{rule.platform}:{rule.space}" for rule in source.rules if rule.space})
        hint = f"Its rules name {', '.join(named)}" if named else "`bulkhead doctor` prints the ids"
        fail(f"Name each Slack workspace or Discord server with --space. {hint}.")
    return spaces


def _admitted(typed: str, spaces: list[Space]) -> Admit:
    admit = read_admit(typed)
    if admit.invites_outsiders:
        fail("--admit takes `members`, or people and roles. Widen a binding in the file.")
    for space in spaces:
        check_people(space, admit.people, admit.roles)
    return admit


def _request(
    tenant: str, spaces: list[Space], choices: Choices, memories: bool, owner: str | None
) -> Request:
    try:
        owner = owner and read_account(owner)
    except ValueError as error:
        fail(f"--owner: {error}.")
    if owner and not (memories and read_space(owner.partition("/")[0]) in spaces):
        fail("--owner goes with --memories, and names somebody in a --space.")
    return Request(
        tenant=clean_name(tenant), spaces=spaces, choices=choices, memories=memories, owner=owner
    )


def _print(source: Source, request: Request, notes: list[str]) -> None:
    file, report = tenant_file_from(source, request, notes)
    print_file(file)
    typer.echo(report.replace("`", ""), err=True)
