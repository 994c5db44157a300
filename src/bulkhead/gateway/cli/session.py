"""What every shell command needs: its settings, the database, and failures as plain lines."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Annotated, NoReturn

import typer

from bulkhead.adapters.parsing import BadCommand
from bulkhead.adapters.wording import did_you_mean, one_of
from bulkhead.gateway.base.logs import configure_logs
from bulkhead.gateway.base.refusal import BadName, Refusal
from bulkhead.gateway.base.settings import Settings, SettingsError, load_settings
from bulkhead.gateway.db.errors import StoreError
from bulkhead.gateway.db.handle import CompartmentKey
from bulkhead.gateway.db.queries.audit import OPERATOR, acting_as
from bulkhead.gateway.db.unscoped.database import Database
from bulkhead.gateway.operations.tables import open_database
from bulkhead.gateway.operations.tenant_file.enrolment import DEMO_TENANT
from bulkhead.gateway.services.resolution.names import fold_name
from bulkhead.gateway.services.secrets.keyring import KeyProblem
from bulkhead.gateway.services.secrets.vault import BadSecret
from bulkhead.gateway.services.tool_servers.variables import BadVariable
from bulkhead.routing.ids import MalformedId
from bulkhead.routing.roles import Tenant

TenantOption = Annotated[str | None, typer.Option(help="The tenant, if there are several.")]


def fail(text: str) -> NoReturn:
    typer.secho(text, fg="red", err=True)
    raise typer.Exit(1)


@contextmanager
def configured(*, quiet: bool = False) -> Iterator[Settings]:
    try:
        settings = load_settings()
        configure_logs("warning" if quiet and settings.log_level == "info" else settings.log_level)
        with acting_as(OPERATOR):
            yield settings
    except (
        BadCommand,
        BadName,
        BadSecret,
        BadVariable,
        KeyProblem,
        MalformedId,
        Refusal,
        SettingsError,
        StoreError,
    ) as error:
        fail(str(error))


@contextmanager
def opened() -> Iterator[tuple[Settings, Database]]:
    with (
        configured() as settings,
        closing(open_database(settings)) as db,
    ):
        yield settings, db


def choose_tenant(db: Database, typed: str | None) -> Tenant:
    with db.transaction(read_only=True) as tx:
        tenants = {tenant.name: tenant for tenant in tx.tenants.all()}
    if not tenants:
        fail("There is no tenant yet. Run `bulkhead init` or `bulkhead apply FILE`.")
    if typed:
        return tenants.get(fold_name(typed)) or fail(
            f"There is no tenant {typed}.{did_you_mean(typed, tenants)}"
        )
    names = [name for name in tenants if name != DEMO_TENANT] or [DEMO_TENANT]
    if len(names) > 1:
        fail(f"Say which with --tenant: {one_of(names)}.")
    return tenants[names[0]]


def choose_compartment(db: Database, tenant: str | None, typed: str) -> CompartmentKey:
    """A team's. A personal one is its owner's to manage."""
    owner = choose_tenant(db, tenant)
    with db.transaction(read_only=True) as tx:
        teams = {team.name: team.id for team in tx.tenant(owner.id).compartments.teams()}
    if fold_name(typed) not in teams:
        hint = did_you_mean(typed, teams) or " `bulkhead routes` shows their names."
        fail(f"There is no compartment {typed}.{hint}")
    return CompartmentKey(owner.id, teams[fold_name(typed)])
