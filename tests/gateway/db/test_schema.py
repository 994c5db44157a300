"""The migrations make the declared tables, and each table stands behind a wall."""

from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import inspect, text

from bulkhead.gateway.db import migrations
from bulkhead.gateway.db.errors import StoreError
from bulkhead.gateway.db.tables import Wall, metadata
from bulkhead.gateway.db.tables.declare import OWNER_COLUMNS
from bulkhead.gateway.db.unscoped.database import Database
from bulkhead.gateway.db.unscoped.migrate import _folders, revisions
from bulkhead.gateway.features import installed  # noqa: F401 (It declares the features' tables.)
from tests.databases import POSTGRES, postgres_only

pytestmark = pytest.mark.new_database

TABLES = list(metadata.tables.values())


def as_owner(database):
    return (database.backend._owner if POSTGRES else database.backend.engine).begin()


def test_the_migrations_make_the_declared_tables_and_no_other(database):
    with as_owner(database) as connection:
        differences = compare_metadata(MigrationContext.configure(connection), metadata)
        keys = {t.name: inspect(connection).get_pk_constraint(t.name) for t in TABLES}

    assert differences == []
    for table in TABLES:  # Alembic does not compare primary keys.
        assert keys[table.name]["constrained_columns"] == table.primary_key.columns.keys()


def test_the_names_of_the_migrations_give_their_order():
    scripts = ScriptDirectory(Path(migrations.__file__).parent, version_locations=_folders())

    assert revisions() == [script.revision for script in scripts.walk_revisions()]


def test_every_table_declares_its_wall_and_has_the_columns_for_it():
    assert [table.name for table in TABLES if table.info.get("wall") not in list(Wall)] == []
    for table in TABLES:
        assert not any(table.c[name].nullable for name in OWNER_COLUMNS[table.info["wall"]])


def test_every_reference_into_a_wall_carries_its_owners():
    for key in (key for table in TABLES for key in table.foreign_key_constraints):
        pairs = {(element.parent.name, element.column.name) for element in key.elements}
        owners = OWNER_COLUMNS[key.referred_table.info["wall"]]

        assert pairs >= {(name, name) for name in owners}, key.name


@postgres_only
def test_every_walled_table_has_one_forced_policy_on_its_owners(database):
    query = text("""
        SELECT relname, pg_get_expr(polqual, polrelid) FROM pg_policy
        JOIN pg_class ON pg_class.oid = polrelid WHERE relrowsecurity AND relforcerowsecurity
    """)
    with as_owner(database) as connection:
        policies = connection.execute(query).all()

    found = [
        (table, tuple(name for name in OWNER_COLUMNS[Wall.COMPARTMENT] if name in condition))
        for table, condition in policies
    ]
    declared = [(table.name, OWNER_COLUMNS[table.info["wall"]]) for table in TABLES]
    assert sorted(found) == sorted(each for each in declared if each[1])


def test_a_database_from_a_newer_bulkhead_is_refused(database, database_url, tmp_path):
    Database.open(tmp_path / "home", database_url).close()
    with as_owner(database) as connection:
        connection.execute(text("UPDATE alembic_version SET version_num = '9999'"))

    with pytest.raises(StoreError, match="a newer Bulkhead"):
        Database.open(tmp_path / "home", database_url)
