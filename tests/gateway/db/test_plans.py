"""What a turn reads must not grow with its compartment's past."""

import pytest

from bulkhead.gateway.db import statements
from bulkhead.gateway.db.tables import metadata
from tests.databases import sqlite_only


@sqlite_only
@pytest.mark.parametrize(
    ("name", "column"),
    [("steps", "run_id"), ("ledger", "run_id"), ("rulings", "run_id"), ("outbox", "turn")],
)
def test_one_turns_rows_are_found_by_an_index(database, name, column):
    table, engine = metadata.tables[name], database.backend.engine
    query = statements.finding(table, (), (column,)).order_by(table.c.id).compile(engine)

    with engine.connect() as connection:
        values = ("x",) * len(query.positiontup)
        plan = connection.exec_driver_sql(f"EXPLAIN QUERY PLAN {query}", values).all()

    assert f"{column}=?" in plan[0].detail
