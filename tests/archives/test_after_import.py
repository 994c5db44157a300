"""What was imported belongs to the right tenant, and can leave again."""

import pytest

from bulkhead.gateway.store.audit import AuditKind
from tests.archives.zips import pack, sample


def test_a_person_is_erased_though_their_space_is_not_enrolled(stocked, database):
    def personal():
        with database.transaction() as tx:
            store = tx.tenant(tx.tenants.named("example").id)
            owners = [each.owner for each in store.compartments.all() if each.owner]
            return [store.links.account(owner) for owner in owners]

    (owner,) = personal()

    assert "Erased 1 compartment" in stocked.run(f"erase --person {owner} --yes")
    assert personal() == []


@pytest.mark.parametrize(("namer", "status"), [("operator", 0), ("slack:T0002/U0001", 1)])
def test_a_tenant_that_took_the_archives_name_does_not_get_it(shell, database, namer, status):
    shell.run("tenant create example --space slack:T0002")
    with database.transaction() as tx:
        audit = tx.tenant(tx.tenants.named("example").id).audit
        audit.record(AuditKind.ADMIN, "tenant.rename", actor=namer)
    pack("sample.zip", sample())

    assert ("its own admin" in shell.run("import archive sample.zip", status=status)) == status
