"""What a turn asks of the database is bounded, since that is most of what it costs."""

import asyncio
from contextlib import contextmanager
from dataclasses import dataclass, field

import pytest
from sqlalchemy import event

from bulkhead.gateway.db.unscoped.database import Database
from tests.e2e.delivery.support import own_core, slack_only, until

MOST_STATEMENTS = 100
PERIODIC = ("repeat", "keep_noting")


@dataclass
class Work:
    transactions: list = field(default_factory=list)
    statements: int = 0


@pytest.fixture
def counting(world, monkeypatch):
    """Counts what the engine does meanwhile. Periodic jobs come when they will."""
    if world.db.backend.engine.dialect.name != "sqlite":
        pytest.skip("a job queue and row security add statements of their own")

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
