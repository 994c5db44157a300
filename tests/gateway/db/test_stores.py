"""What a feature can reach from its store, and what it must say of a table."""

from pkgutil import resolve_name

import pytest
from sqlalchemy import literal_column, select, text

from bulkhead.gateway.db import walled
from bulkhead.gateway.db.handle import CompartmentKey
from bulkhead.gateway.db.tables import metadata
from bulkhead.gateway.db.tables.columns import Prose
from bulkhead.gateway.db.tables.compartment import messages
from bulkhead.gateway.db.tables.declare import compartment_table, in_tenant, optional, system_table
from bulkhead.gateway.db.tables.handling import NOTHING_SAID, Expires, Planted, handling
from bulkhead.gateway.db.tables.system import tenants
from bulkhead.gateway.db.tables.tenant import people
from bulkhead.gateway.features.schedules.tables import timers
from bulkhead.gateway.operations.tables import every_table
from tests.gateway.db.neighbours import NEXT_DOOR, US, fill

STATED = {"export": NOTHING_SAID, "retention": NOTHING_SAID, "places": {}, "canary": NOTHING_SAID}


@pytest.fixture
def store(database):
    fill(database)
    with database.transaction() as tx:
        yield tx.compartment(CompartmentKey(US.tenant, US.name))


def test_a_store_leads_nowhere_else(database):
    fill(database)
    with database.transaction() as tx:
        store = tx.compartment(CompartmentKey(US.tenant, US.name))

        assert [row.compartment_id for row in store.find(timers)] == [US.name]
        assert len(tx.tenant(US.tenant).find(timers).all()) == 2
        assert not store.remove(timers, schedule_id=NEXT_DOOR.name)
        assert len(tx.find(timers).all()) == 3
        with pytest.raises(PermissionError):
            store.find(tenants)
        for statement in (messages.select(), walled.select(timers), text("SELECT 1")):
            with pytest.raises(PermissionError):
                store.run(statement)
        with pytest.raises(AttributeError):
            store.compartment_id = NEXT_DOOR.name
        assert not hasattr(store, "connection")


def test_a_store_wants_a_wall_on_each_table_of_a_statement(store):
    joined = store.select(people, messages.c.text).join(messages)
    tenant_wall, compartment_wall = store.own(messages)
    anybodys = select(messages.c.person_id)
    other = messages.alias()

    assert store.run(joined.where(*store.own(messages))).scalars().all() == [US.name]
    for careless in (
        joined,
        joined.where(tenant_wall),
        joined.where(tenant_wall, compartment_wall | (messages.c.text != "")),
        store.select(people).where(people.c.id.in_(anybodys)),
        store.select(messages).where(messages.c.person_id.in_(anybodys)),
        store.select(messages, other.c.text).join(other, other.c.turn >= messages.c.turn),
        store.select(people, anybodys.subquery()),
        store.select(messages, joined.scalar_subquery()),
        store.select(messages, messages.c.person_id).union(anybodys),
        store.update(people).values(id=anybodys.scalar_subquery()),
        store.delete(people).where(people.c.id == messages.c.person_id),
    ):
        with pytest.raises(PermissionError, match="messages has no wall"):
            store.run(careless)


def test_a_store_runs_no_fragment_of_raw_sql(store):
    assert store.run(store.select(messages, literal_column("'ours'"))).scalar_one() == "ours"
    for raw in (
        store.select(messages).where(text("turn = 1 OR turn != 1")),
        store.select(messages, literal_column("(SELECT max(text) FROM messages)")),
    ):
        with pytest.raises(PermissionError, match="raw SQL"):
            store.run(raw)


def test_a_walled_subquery_serves_for_an_outer_join(store):
    said = store.select(messages).subquery()
    query = store.select(people, people.c.id, said.c.text)

    rows = store.run(query.outerjoin(said, said.c.person_id == people.c.id))

    assert dict(rows.all()) == {US.name: US.name, NEXT_DOOR.name: None}


def test_a_tenants_store_cannot_name_a_compartment_for_itself(database):
    fill(database)
    query, named = walled.select(messages), {walled.PARAMETERS["compartment_id"]: US.name}
    with database.transaction() as tx:
        assert tx.compartment(CompartmentKey(US.tenant, US.name)).run(query).one()

        with pytest.raises(PermissionError, match="needs a compartment handle"):
            tx.tenant(US.tenant).run(query, named)


@pytest.mark.parametrize("missing", STATED)
def test_a_table_that_leaves_something_unsaid_is_refused(missing):
    with pytest.raises(TypeError, match=missing):
        compartment_table("notes", **{key: STATED[key] for key in STATED.keys() - {missing}})


def test_a_private_place_must_follow_its_channel():
    with pytest.raises(ValueError, match="private_to among its places"):
        compartment_table("notes", optional("private_to"), **STATED)
    metadata.remove(metadata.tables["notes"])


def test_a_system_table_cannot_hold_what_anybody_wrote():
    with pytest.raises(ValueError, match="cannot hold what anybody wrote"):
        system_table("notes", optional("text", Prose), export=NOTHING_SAID, places={})
    metadata.remove(metadata.tables["notes"])


def test_an_author_must_be_where_erasure_looks():
    columns = optional("text", Prose), optional("author_id"), in_tenant("author_id", "people")
    with pytest.raises(ValueError, match="must call its author person_id"):
        compartment_table("notes", *columns, **STATED)
    metadata.remove(metadata.tables["notes"])


def test_the_functions_that_tables_name_are_there():
    stated = [handling(table) for table in every_table()]
    names = [each.canary.plant for each in stated if isinstance(each.canary, Planted)]
    names += [e.retention.before_deleting for e in stated if isinstance(e.retention, Expires)]

    assert {callable(resolve_name(name)) for name in names if name} == {True}
