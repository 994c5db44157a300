"""What a feature can reach from its store, and what it must say of a table."""

from pkgutil import resolve_name

import pytest
from sqlalchemy import text

from bulkhead.gateway.db import walled
from bulkhead.gateway.db.handle import CompartmentKey
from bulkhead.gateway.db.tables import metadata
from bulkhead.gateway.db.tables.compartment import messages
from bulkhead.gateway.db.tables.declare import compartment_table, optional
from bulkhead.gateway.db.tables.handling import NOTHING_SAID, Expires, Planted, handling
from bulkhead.gateway.db.tables.system import tenants
from bulkhead.gateway.features.schedules.tables import timers
from bulkhead.gateway.operations.tables import every_table
from tests.gateway.db.neighbours import NEXT_DOOR, US, fill

STATED = {"export": NOTHING_SAID, "retention": NOTHING_SAID, "places": {}, "canary": NOTHING_SAID}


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


@pytest.mark.parametrize("missing", STATED)
def test_a_table_that_leaves_something_unsaid_is_refused(missing):
    with pytest.raises(TypeError, match=missing):
        compartment_table("notes", **{key: STATED[key] for key in STATED.keys() - {missing}})


def test_a_private_place_must_follow_its_channel():
    with pytest.raises(ValueError, match="private_to among its places"):
        compartment_table("notes", optional("private_to"), **STATED)
    metadata.remove(metadata.tables["notes"])


def test_the_functions_that_tables_name_are_there():
    stated = [handling(table) for table in every_table()]
    names = [each.canary.plant for each in stated if isinstance(each.canary, Planted)]
    names += [e.retention.before_deleting for e in stated if isinstance(e.retention, Expires)]

    assert {callable(resolve_name(name)) for name in names if name} == {True}
