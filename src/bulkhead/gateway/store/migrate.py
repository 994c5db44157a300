"""Brings a database's schema up to date."""

from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.script import ScriptDirectory
from alembic.util import CommandError
from sqlalchemy import Connection

from bulkhead.gateway.store.errors import StoreError

_SCRIPTS = Path(__file__).parent / "migrations"


def alembic_config(connection: Connection) -> Config:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(_SCRIPTS).replace("%", "%%"))
    return config


def revisions() -> list[str]:
    """The newest first."""
    return [script.revision for script in ScriptDirectory(str(_SCRIPTS)).walk_revisions()]


def migrate(connection: Connection, revision: str = "head") -> None:
    """Runs inside the caller's transaction, so a failure leaves the old schema whole."""
    try:
        command.upgrade(alembic_config(connection), revision)
    except CommandError as error:
        raise StoreError(f"a newer Bulkhead wrote this database, so upgrade ({error})") from None
