"""Puts a backup's rows in the place of all that the database holds."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from itertools import groupby
from tempfile import TemporaryFile
from typing import Any

from sqlalchemy import Connection, MetaData, Table

from bulkhead.gateway.db import counters
from bulkhead.gateway.db.batches import RowsRefused, in_batches, refusing_bad_rows
from bulkhead.gateway.db.handle import Handle
from bulkhead.gateway.db.tables import metadata
from bulkhead.gateway.db.unscoped.migrate import migrate
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.operations.backups import later_audit
from bulkhead.gateway.operations.backups.rows import typed
from bulkhead.gateway.operations.erasure import record
from bulkhead.gateway.operations.tables import every_table

_VERSION_TABLE = "alembic_version"


def replace_all(
    tx: Transaction,
    revision: str,
    tables: Mapping[str, Callable[[], Iterable[dict[str, Any]]]],
    last_given: Mapping[str, int],
    erasures: list[record.Entry],
) -> tuple[Counter[str], list[record.Entry]]:
    """`tx` must be the owner's. Returns the kinds of audit entry, and the erasures, it lacked.

    The rows go into the schema that they came from, and the migrations take them on from there.
    """
    connection = tx.connection
    with TemporaryFile("w+") as spool:
        later_audit.set_aside(tx, spool)
        metadata.drop_all(connection, every_table())
        connection.exec_driver_sql(f"DROP TABLE {_VERSION_TABLE}")
        strangers = _reflected(connection).tables.keys()
        migrate(connection, revision)
        made = _reflected(connection).sorted_tables
        ours = [table for table in made if table.name not in {*strangers, _VERSION_TABLE}]
        if {table.name for table in ours} != tables.keys():
            raise RowsRefused("its tables are not those of its schema")
        for table in ours:
            with refusing_bad_rows(table.name):
                _fill(connection, table, tables[table.name](), last_given.get(table.name))
        migrate(connection)
        later_erasures = record.lacking(erasures, record.in_database(tx))
        kinds = later_audit.put_back(tx, spool)
        record.add_to_audit(tx, later_erasures)
        return kinds, later_erasures


def _reflected(connection: Connection) -> MetaData:
    found = MetaData()
    found.reflect(connection)
    return found


def _fill(
    connection: Connection, table: Table, rows: Iterable[dict[str, Any]], last_given: int | None
) -> None:
    highest = last_given or 0
    for batch in in_batches(typed(table, rows)):
        for owners, owned in groupby(batch, key=_owners):
            Handle(connection, *owners).run(table.insert(), list(owned))
        if last_given is not None:
            highest = max(highest, *(row["id"] for row in batch))
    if highest:
        counters.set_last_given(connection, table, highest)


def _owners(row: dict[str, Any]) -> tuple[Any, Any]:
    return row.get("tenant_id"), row.get("compartment_id")
