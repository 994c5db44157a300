"""Every tenant and compartment table, from the wrong side. A new table is covered by itself."""

import pytest
from sqlalchemy.exc import IntegrityError, ProgrammingError, StatementError

from bulkhead.gateway.db import walled
from bulkhead.gateway.db.handle import Handle
from bulkhead.gateway.db.tables import Wall, metadata
from bulkhead.gateway.db.tables.compartment import messages, steps
from bulkhead.gateway.db.tables.declare import OWNER_COLUMNS
from bulkhead.gateway.db.unscoped.database import Database
from tests.databases import postgres_only
from tests.gateway.db.neighbours import (
    NEXT_DOOR,
    US,
    WALLED,
    fill,
    ours,
    outsiders,
    owners_of,
)

each_table = pytest.mark.parametrize("table", WALLED, ids=str)
CHANGEABLE = [table for table in WALLED if not table.info.get("append_only")]
each_changeable_table = pytest.mark.parametrize("table", CHANGEABLE, ids=str)
REFERENCES = [
    (column, key.column.table)
    for table in WALLED
    for column in table.c
    for key in column.foreign_keys
    if column.name not in OWNER_COLUMNS[table.info["wall"]]
]


@pytest.fixture(scope="module")
def filled(tmp_path_factory, module_database_url):
    database = Database.open(tmp_path_factory.mktemp("home"), module_database_url)
    fill(database)
    yield database
    database.close()


@pytest.fixture
def tx(filled):
    with filled.transaction() as opened:
        yield opened
        opened._connection.rollback()


def empty_what_refers_to(table, *handles):
    """Rows that others refer to cannot be deleted."""
    for later in reversed(metadata.sorted_tables[metadata.sorted_tables.index(table) + 1 :]):
        for handle in handles if not later.info.get("append_only") else ():
            handle.run(handle.delete(later))


@each_table
def test_a_handle_reads_only_its_own_rows(tx, table):
    us = US.handle(tx)

    assert owners_of(table, us.run(us.select(table))) == ours(table)


@each_changeable_table
def test_a_handle_changes_only_its_own_rows(tx, table):
    us = US.handle(tx)
    touch = us.update(table).values(tenant_id=table.c.tenant_id).returning(table)

    assert owners_of(table, us.run(touch)) == ours(table)


@each_changeable_table
def test_a_handle_deletes_only_its_own_rows(tx, table):
    us = US.handle(tx)
    same_tenant = [NEXT_DOOR.handle(tx)] if table.info["wall"] is Wall.TENANT else []
    empty_what_refers_to(table, us, *same_tenant)

    assert owners_of(table, us.run(us.delete(table).returning(table))) == ours(table)
    for other in (outsider.handle(tx) for outsider in outsiders(table)):
        assert other.run(other.select(table)).one()


@each_table
def test_a_handle_with_too_few_owners_builds_no_statement(tx, table):
    tenant = US.tenant if table.info["wall"] is Wall.COMPARTMENT else None
    handle = Handle(tx._connection, tenant)

    for build in (handle.select, handle.update, handle.delete, handle.insert):
        with pytest.raises(PermissionError):
            build(table)


@each_table
def test_a_statement_built_once_reads_as_whoever_runs_it(tx, table):
    query = walled.select(table)

    assert owners_of(table, US.handle(tx).run(query)) == ours(table)
    for other in outsiders(table):
        assert US.name not in owners_of(table, other.handle(tx).run(query)) != []


@each_table
def test_a_statement_built_once_does_not_run_with_too_few_owners(tx, table):
    tenant = US.tenant if table.info["wall"] is Wall.COMPARTMENT else None

    with pytest.raises(StatementError, match="A value is required"):
        Handle(tx._connection, tenant).run(walled.select(table))


def test_parameters_cannot_name_another_owner(tx):
    claimed = {walled.PARAMETERS["compartment_id"]: NEXT_DOOR.name}

    assert owners_of(messages, US.handle(tx).run(walled.select(messages), claimed)) == [US.name]


def test_a_handle_finds_changes_and_removes_only_its_own_rows(tx):
    us, them = US.handle(tx), NEXT_DOOR.handle(tx)
    ours, theirs = (handle.find(steps).one() for handle in (us, them))

    assert us.find(steps, id=ours.id).all() == [ours]
    assert us.find(steps, id=theirs.id).all() == []
    for row in (ours, theirs):
        us.change(steps, {"id": row.id}, name="changed")
    assert us.find(steps).one().name == "changed"
    assert [us.remove(steps, id=row.id) for row in (ours, theirs)] == [True, False]
    assert them.find(steps).all() == [theirs]


def test_a_handle_writes_as_itself_whatever_owner_the_values_name(tx):
    us = US.handle(tx)

    us.insert(messages, **US.row(messages) | {"id": 9, "compartment_id": NEXT_DOOR.name})

    assert owners_of(messages, us.run(us.select(messages))) == [US.name] * 2


@pytest.mark.parametrize(("column", "target"), REFERENCES, ids=str)
def test_a_row_cannot_refer_to_a_neighbours(tx, column, target):
    us, table = US.handle(tx), column.table
    our_row = us.update(table).where(column == US.value(column))
    assert us.run(our_row.values({column: US.value(column)})).rowcount == 1

    with pytest.raises(IntegrityError, match=r"(?i)foreign key"):
        us.run(our_row.values({column: outsiders(target)[0].value(column)}))


@postgres_only
@each_table
def test_with_its_where_removed_a_query_still_sees_no_neighbour(tx, table):
    us = US.handle(tx)
    touch = table.update().values(tenant_id=table.c.tenant_id)

    assert owners_of(table, us.run(table.select())) == ours(table)
    if table in CHANGEABLE:
        assert us.run(touch).rowcount == len(ours(table))


@postgres_only
@each_table
def test_the_database_takes_no_row_for_a_neighbour(tx, table):
    for outsider in outsiders(table):
        refused = pytest.raises(ProgrammingError, match="row-level security")
        with refused, tx._connection.begin_nested():
            US.handle(tx).run(table.insert(), outsider.row(table))
        tx._connection.info.clear()  # The savepoint took the handle's settings with it.


@postgres_only
def test_a_transaction_inherits_no_owner_from_the_one_before(filled):
    for _ in range(filled.backend.engine.pool.size() + 1):
        with filled.transaction() as tx:
            assert US.handle(tx).run(messages.select()).all()
        with filled.transaction() as tx:
            assert not [t for t in WALLED if Handle(tx._connection).run(t.select()).all()]
