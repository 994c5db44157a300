"""Brings a database's schema up to date."""

from pathlib import Path

from sqlalchemy import Connection, String, column, inspect, select, table

from bulkhead.gateway.db.errors import StoreError

_SCRIPTS = Path(__file__).parents[1] / "migrations"
_FEATURES = Path(__file__).parents[2] / "features"
_VERSIONS = "alembic_version"


def revisions() -> list[str]:
    """The newest first. Each script's name begins with its revision."""
    scripts = [script for folder in _folders() for script in folder.glob("[0-9]*.py")]
    return sorted((script.name.partition("_")[0] for script in scripts), reverse=True)


def migrate(connection: Connection, revision: str | None = None) -> None:
    """Runs inside the caller's transaction, so a failure leaves the old schema whole."""
    wanted = revision or revisions()[0]
    if _revision_of(connection) != wanted:
        _upgrade(connection, wanted)


def _folders() -> list[Path]:
    """A feature may keep a migration in its own folder. They all make one chain."""
    return [_SCRIPTS / "versions", *sorted(_FEATURES.glob("*/migrations"))]


def _revision_of(connection: Connection) -> str | None:
    if not inspect(connection).has_table(_VERSIONS):
        return None
    return connection.scalar(select(column("version_num", String)).select_from(table(_VERSIONS)))


def _upgrade(connection: Connection, revision: str) -> None:
    # Alembic is slow to load, and most starts have nothing for it to do.
    from alembic import command
    from alembic.config import Config
    from alembic.util import CommandError

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(_SCRIPTS).replace("%", "%%"))
    config.set_main_option("path_separator", "newline")
    config.set_main_option("version_locations", "\n".join(map(str, _folders())).replace("%", "%%"))
    try:
        command.upgrade(config, revision)
    except CommandError as error:
        raise StoreError(f"a newer Bulkhead wrote this database, so upgrade ({error})") from None
