"""Every table, with those of the installed features, and a database that knows them all."""

from functools import cache
from importlib import import_module

from sqlalchemy import Table

from bulkhead.gateway.base.settings import Settings, reveal
from bulkhead.gateway.db.tables import metadata
from bulkhead.gateway.db.unscoped.database import Database


@cache
def every_table() -> tuple[Table, ...]:
    """Each refers only to those before it."""
    import_module("bulkhead.gateway.features.installed")  # Loading a feature declares its tables.
    return tuple(metadata.sorted_tables)


def open_database(settings: Settings) -> Database:
    """Raises `StoreError`."""
    every_table()  # PostgreSQL's runtime role is granted those that are declared by now.
    return Database.open(settings.home, reveal(settings.database_url))
