"""Brings a database's schema up to date."""

from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from sqlalchemy import Connection

from bulkhead.gateway.store.errors import StoreError


def alembic_config(connection: Connection) -> Config:
    config = Config(attributes={"connection": connection})
    location = str(Path(__file__).parent / "migrations")
    config.set_main_option("script_location", location.replace("%", "%%"))
    return config


def migrate(connection: Connection) -> None:
    """Runs inside the caller's transaction, so a failure leaves the old schema whole."""
    try:
        command.upgrade(alembic_config(connection), "head")
    except CommandError as error:
        raise StoreError(f"a newer Bulkhead wrote this database, so upgrade ({error})") from None
