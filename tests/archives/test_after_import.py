"""What was imported belongs to the right tenant, and can leave again."""

import re

import pytest

from bulkhead.gateway.db.queries.audit import AuditKind
from bulkhead.gateway.db.tables.erasure import tombstones
from tests.archives.zips import pack, sample


def test_an_imported_person_is_erased_here_and_not_in_the_tenant_of_their_space(stocked, database):
    def personal():
        with database.transaction() as tx:
            store = tx.tenant(tx.tenants.named("example").id)
            owners = [each.owner for each in store.compartments.all() if each.owner]
            return [store.links.account(owner) for owner in owners]

    (owner,) = personal()
    stocked.run(f"tenant create neighbour --space {owner.space}")
    with database.transaction() as tx:
        tx.home_spaces.note(owner.space, owner.user)

    assert "Erased 1 compartment" in stocked.run(f"erase --tenant example --person {owner} --yes")

    assert personal() == []
    with database.transaction() as tx:
        assert owner.space in tx.home_spaces.of(owner.space.platform, owner.user)
        assert not tx.handle().run(tombstones.select()).all()


def test_erasing_the_tenant_says_how_to_find_its_record(stocked):
    reply = stocked.run("erase --tenant example --whole-tenant --yes")

    (tenant,) = re.findall("[0-9a-f]{16}", reply)
    assert "tenant.erase" in stocked.run(f"audit --erased-tenant {tenant} --jsonl -")


@pytest.mark.parametrize(("namer", "status"), [("operator", 0), ("slack:T0002/U0001", 1)])
def test_a_tenant_that_took_the_archives_name_does_not_get_it(shell, database, namer, status):
    shell.run("tenant create example --space slack:T0002")
    with database.transaction() as tx:
        audit = tx.tenant(tx.tenants.named("example").id).audit
        audit.record(AuditKind.ADMIN, "tenant.rename", actor=namer)
    pack("sample.zip", sample())

    assert ("its own admin" in shell.run("import archive sample.zip", status=status)) == status
