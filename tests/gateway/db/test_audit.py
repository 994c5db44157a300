"""The audit record cannot be changed, and each role reads its own part."""

import pytest
from sqlalchemy.exc import DBAPIError

from bulkhead.gateway.db.handle import CompartmentKey, Handle
from bulkhead.gateway.db.queries.audit import AuditFilter, AuditKind, Reader, acting_as
from bulkhead.gateway.db.tables.audit import audit
from bulkhead.gateway.features.audit.reading import reader_for
from bulkhead.routing.envelopes import Audience
from bulkhead.routing.places import Place, Space
from bulkhead.routing.roles import Role
from tests.databases import postgres_only

HEAD_OFFICE, BRANCH = Space.parse("slack:T1"), Space.parse("slack:T2")
OWNER = "slack:T2/U1"


@pytest.fixture
def tenant(database):
    with database.transaction() as tx:
        tenant = tx.tenants.create("example", HEAD_OFFICE).id
        tx.tenants.create("other", Space.parse("slack:T3"))
        store = tx.tenant(tenant)
        person = store.people.find_or_create(BRANCH, "U1")
        made = {
            "HEAD": store.compartments.create("head", HEAD_OFFICE, None),
            "BRANCH": store.compartments.create("branch", BRANCH, None),
            "OWN": store.compartments.create("own", BRANCH, Audience.OWNER, person),
        }
        for name, compartment in made.items():
            with acting_as(OWNER if compartment.owner else "slack:T1/U9"):
                secrets = tx.compartment(CompartmentKey(tenant, compartment.id)).secrets
                secrets.note_use(name, by="tracker_find", trace="t")
    return tenant


@pytest.mark.parametrize(
    ("reader", "sees"),
    [
        (Reader(), ["HEAD", "BRANCH", "OWN"]),
        (reader_for(Role.TENANT_ADMIN, "slack:T1/U2", HEAD_OFFICE), ["HEAD", "BRANCH"]),
        (reader_for(Role.SPACE_ADMIN, "slack:T2/U2", BRANCH), ["BRANCH"]),
        (reader_for(Role.MEMBER, OWNER, BRANCH), ["OWN"]),
        (reader_for(Role.MEMBER, "slack:T2/U3", BRANCH), []),
    ],
)
def test_each_role_reads_its_own_part(database, tenant, reader, sees):
    with database.transaction(read_only=True) as tx:
        found = tx.tenant(tenant).audit.earliest(reader, AuditFilter(kind=AuditKind.SECRET), 99)

    assert [entry.details["secret"] for entry in found] == sees


def test_a_place_stands_for_all_that_is_inside_it(database, tenant):
    places = ["slack:T1/C1", "slack:T1/C1/1700000000.000100", "slack:T1/C10"]
    with database.transaction() as tx:
        record = tx.tenant(tenant).audit
        for place in places:
            record.record(AuditKind.ADMIN, "binding.set", place=Place.parse(place))
        found = record.earliest(Reader(), AuditFilter(place=Place.parse(places[0])), 99)

    assert [str(entry.place) for entry in found] == places[:2]


@pytest.mark.parametrize("change", [audit.delete(), audit.update().values(actor="nobody")])
def test_an_entry_cannot_be_changed_or_removed(database, tenant, change):
    refused = pytest.raises(DBAPIError, match=r"append-only|permission denied")
    with refused, database.transaction() as tx:
        handle = Handle(tx._connection, tenant)
        assert handle.run(handle.select(audit)).all()
        handle.run(change)


@postgres_only
@pytest.mark.new_database
def test_the_runtime_role_cannot_truncate_it_and_a_right_to_is_reported(database, tenant):
    with pytest.raises(DBAPIError, match="permission denied"), database.transaction() as tx:
        tx._connection.exec_driver_sql("TRUNCATE audit")
    assert database.backend.weaknesses() == []

    with database.backend._owner.begin() as owner:
        owner.exec_driver_sql("GRANT DELETE ON audit TO bulkhead_runtime")

    assert "can change the audit record" in database.backend.weaknesses()[0]
