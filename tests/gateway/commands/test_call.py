"""What a feature's command can reach through its call."""

import pytest

from bulkhead.gateway.base.refusal import Refusal
from bulkhead.gateway.contracts.commands import Console
from bulkhead.gateway.contracts.options import CompletingOption
from bulkhead.gateway.db.queries.audit import AuditFilter, Reader
from bulkhead.gateway.engine.commands.call import UnscopedCall
from bulkhead.gateway.features.audit.reading import Names
from bulkhead.gateway.operations.commands import COMMANDS
from bulkhead.routing.envelopes import Audience, Speaker, Standing
from bulkhead.routing.places import Space
from bulkhead.routing.roles import Role

HEAD_OFFICE, BRANCH, ELSEWHERE = map(Space.parse, ("slack:T1", "slack:T2", "slack:T3"))


@pytest.fixture
def call(database):
    with database.transaction() as tx:
        ours = tx.tenants.create("ours", HEAD_OFFICE)
        theirs = tx.tenants.create("theirs", ELSEWHERE)
        for tenant, space, name in (
            (ours, HEAD_OFFICE, "acme"),
            (ours, BRANCH, "globex"),
            (theirs, ELSEWHERE, "rival"),
        ):
            tx.tenants.enrol(tenant.id, space)
            tx.tenant(tenant.id).compartments.create(name, space, Audience.MEMBERS)
        store = tx.tenant(ours.id)
        owner = store.people.find_or_create(BRANCH, "UANN")
        store.compartments.create("private", BRANCH, Audience.OWNER, owner)

    def from_the_branch(role, **values):
        console = Console(
            space=BRANCH, speaker=Speaker(id="UBOB", name="Bob", standing=Standing.MEMBER)
        )
        return UnscopedCall(db=database, tenant=ours, role=role, values=values, console=console)

    return from_the_branch


async def enter(call, name):
    def work(stores, team):
        assert stores.compartment.compartment_id == team.id
        return team.name

    return await call.in_team(name, work, missing="Not here.")


async def test_only_its_admin_enters_a_team_compartment_by_name(call):
    assert await enter(call(Role.SPACE_ADMIN), "Globex") == "globex"
    assert await enter(call(Role.TENANT_ADMIN), "acme") == "acme"

    for role, name in (
        (Role.MEMBER, "globex"),
        (Role.SPACE_ADMIN, "acme"),
        (Role.TENANT_ADMIN, "rival"),
        (Role.TENANT_ADMIN, "private"),
        (Role.TENANT_ADMIN, "nothing"),
    ):
        with pytest.raises(Refusal, match=r"^Not here\.$"):
            await enter(call(role), name)


async def test_nobody_enters_a_suspended_compartment(call):
    await call(Role.TENANT_ADMIN, compartment="acme").carry_out(COMMANDS["compartment suspend"])

    with pytest.raises(Refusal, match="suspended"):
        await enter(call(Role.TENANT_ADMIN), "acme")


async def test_the_audit_record_shows_a_name_that_another_feature_offers(call):
    await call(Role.TENANT_ADMIN, label="prices", text="Ten").carry_out(COMMANDS["block create"])

    def details(store):
        entries = store.audit.latest(Reader(), AuditFilter(), 1)
        return Names(store, entries).details(entries[0])

    assert (await call(Role.TENANT_ADMIN).read(details))["block"] == "prices"


def test_each_option_that_completes_says_with_what():
    completing = [o for each in COMMANDS.values() for o in each.spec.options if o.completes]

    assert completing and all(isinstance(option, CompletingOption) for option in completing)
