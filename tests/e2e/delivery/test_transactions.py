"""What a turn asks of the database is bounded, since that is most of what it costs."""

import asyncio
from contextlib import contextmanager
from dataclasses import dataclass, field

import pytest
from sqlalchemy import event

from bulkhead.gateway.db.unscoped.database import Database
from bulkhead.gateway.services.spend.queries import Budgets, this_month
from tests.databases import on_postgres_too
from tests.e2e.delivery.support import own_core, slack_only, until
from tests.e2e.world import TENANT

MOST_STATEMENTS = 100
PERIODIC = ("repeat", "keep_noting")


@dataclass
class Work:
    transactions: list = field(default_factory=list)
    statements: int = 0


def is_recovering():
    return any(task.get_coro().__name__ == "_recover" for task in asyncio.all_tasks())


@pytest.fixture
async def counting(world, monkeypatch):
    """Counts what the engine does meanwhile. Periodic jobs come when they will."""
    if world.db.backend.engine.dialect.name != "sqlite":
        pytest.skip("a job queue and row security add statements of their own")
    await until(lambda: not is_recovering())  # What a gateway does at its start is no turn's.
    await world.settled()

    @contextmanager
    def count():
        work = Work()

        def statement(*_):
            work.statements += 1

        def counted(kind):
            real = getattr(Database, kind)

            def run(db, function):
                def watched(tx):
                    work.transactions.append(kind)
                    event.listen(tx.connection, "before_cursor_execute", statement)
                    return function(tx)

                is_periodic = asyncio.current_task().get_coro().__name__ in PERIODIC
                return real(db, function if is_periodic else watched)

            return run

        with monkeypatch.context() as patch:
            for kind in ("read", "write"):
                patch.setattr(Database, kind, counted(kind))
            yield work

    return count


async def answered(world, member, place):
    asked = await world.say(member, place)
    await until(lambda: asked.answers)
    await world.gateway.idle()


@slack_only
@pytest.mark.parametrize("kind", ["dm", "private"])
async def test_a_plain_turn_is_four_writes_and_one_read(world, member, counting, kind):
    place = await (world.dm(member) if kind == "dm" else world.channel(kind=kind))
    await world.ask(member, place)

    with counting() as work:
        await answered(world, member, place)

    assert work.transactions == ["write", "write", "read", "write", "write"]
    assert 0 < work.statements <= MOST_STATEMENTS


@own_core
@slack_only
async def test_a_draft_is_updated_without_a_write(world, member, core, counting, streaming):
    seen = []

    @core
    async def answer(scope, turn):
        turn.show("One")
        await until(lambda: world.gateway.runtime.settled_drafts)
        with counting() as work:
            turn.show("One two")
            await until(lambda: world.chat.saw("One two"))
        seen.extend(work.transactions)
        return "One two three"

    await world.say(member, await world.dm(member))
    await until(lambda: world.chat.saw("One two three"))

    assert seen == ["read"]


@on_postgres_too
@slack_only
async def test_an_answer_is_charged_once_whether_or_not_it_is_stored(world, member):
    def charged():
        with world.db.transaction(read_only=True) as tx:
            budgets = Budgets(tx.tenant(tx.tenants.named(TENANT).id))
            return budgets.totals(this_month())["tenant"].tokens

    def used():
        return sum(prompt.usage["total_tokens"] for prompt in world.model.requests)

    channel = await world.channel()
    await world.ask(member, channel)
    assert charged() == used()

    with world.model.hold() as gate:
        withheld = await world.say(member, channel)
        await gate.reached(1, 60)
        await world.command(world.admin, channel, "unbind")
    await world.settled()

    assert not withheld.answers and len(world.model.requests) == 2
    assert charged() == used()
