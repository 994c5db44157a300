"""Old bookkeeping goes by default, and a personal compartment can have a retention period."""

from datetime import timedelta

from bulkhead.gateway.db.handle import now
from bulkhead.gateway.db.queries import claims
from bulkhead.gateway.db.tables import metadata
from bulkhead.gateway.operations.erasure import pruning, retention
from bulkhead.gateway.operations.erasure import retention_job as retaining
from bulkhead.gateway.operations.erasure.pruning_job import prune
from bulkhead.routing.envelopes import Address, Message
from tests.databases import on_postgres_too
from tests.e2e.leaving.steps import confirmed
from tests.e2e.routing.steps import slack_only
from tests.e2e.world import TENANT

BOOKKEEPING = ("claims", "inbox", "outbox", "steps")


def rows(world, *tables):
    with world.db.transaction(read_only=True) as tx:
        tenant = tx.tenants.named(TENANT).id
        (own,) = (each for each in tx.tenant(tenant).compartments.all() if each.owner)
        db = tx.handle(tenant, own.id)
        return [db.run(db.select(metadata.tables[table])).all() for table in tables]


def counts(world, *tables):
    return [len(found) for found in rows(world, *tables)]


def months_pass(monkeypatch):
    later = now() + timedelta(days=91)
    for module in (retaining, retention, pruning, claims):
        monkeypatch.setattr(module, "now", lambda: later)


async def three_turns(world, member):
    dm = await world.dm(member)
    for text in ("quokka", "wombat", "numbat"):
        await world.ask(member, dm, text)
    await world.settled()
    return dm


@on_postgres_too
@slack_only
async def test_old_bookkeeping_goes_and_what_still_matters_stays(world, member, monkeypatch):
    dm = await three_turns(world, member)
    lasting = ("messages", "runs", "spend", "spend_totals", "audit")
    before, ((first, *_),) = rows(world, *lasting), rows(world, "claims")
    await prune(world.db)
    assert counts(world, *BOOKKEEPING) == [3, 3, 3, 3]

    with monkeypatch.context() as patch:
        months_pass(patch)
        await prune(world.db)
        at = Address.parse(first.conversation)
        again = Message(
            address=at, id=first.message_id, author="U1", text="", sent_at=first.sent_at
        )
        assert not await world.db.write(lambda tx: tx.claims.claim(again, at, accepted=True))

    assert counts(world, *BOOKKEEPING) == [1, 1, 1, 1] and rows(world, *lasting) == before
    assert (await world.ask(member, dm)).saw("quokka")


@on_postgres_too
@slack_only
async def test_somebody_sets_a_period_for_their_own_compartment_alone(world, member, monkeypatch):
    dm, channel = await three_turns(world, member), await world.channel(compartment="acme")
    await world.ask(member, channel, "pangolin")
    await world.settled()
    assert "in your DM" in await world.command(member, channel, "retain", days="1")

    await confirmed(world, member, dm, "retain", "for 30 days", days="30")
    asked = {"person": f"<@{member.id}>"}
    assert "for 30 days" in await world.command(world.admin, channel, "compartment retain", **asked)
    months_pass(monkeypatch)
    await prune(world.db)
    await retaining.delete_overdue(world.db)
    await prune(world.db)

    assert not world.stored("quokka") and world.stored("pangolin")
    assert counts(world, "runs", "spend") == [1, 3]


@slack_only
async def test_an_old_notice_is_forgotten_and_a_recent_one_is_not(world, monkeypatch):
    def is_due(subject):
        return world.db.write(lambda tx: tx.notices.take_turn(subject, timedelta(days=365)))

    await is_due("old")
    months_pass(monkeypatch)
    await is_due("recent")

    await prune(world.db)

    assert await is_due("old") and not await is_due("recent")
