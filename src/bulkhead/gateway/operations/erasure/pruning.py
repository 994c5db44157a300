"""Deletes the bookkeeping of turns that ended long ago. Spend and the audit record stay."""

from collections.abc import Collection
from dataclasses import dataclass

from sqlalchemy import ColumnElement, exists

from bulkhead.gateway.db.handle import CompartmentKey, Handle, now
from bulkhead.gateway.db.queries.claims import KEPT_FOR
from bulkhead.gateway.db.queries.inbox import Stage
from bulkhead.gateway.db.tables import Wall
from bulkhead.gateway.db.tables.compartment import messages, outbox, runs, steps
from bulkhead.gateway.db.tables.system import claims, inbox
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.operations.erasure.rows import (
    delete_where,
    tables_with,
    texts_written_by_runs,
)
from bulkhead.gateway.operations.tools import UNREPORTED_READS


@dataclass(frozen=True, slots=True)
class OldTurn:
    id: int
    compartment: CompartmentKey
    session: str


def old_turns(tx: Transaction, after: int, most: int) -> list[OldTurn]:
    """Somebody's latest in a channel stays: it says which compartment served them there."""
    later = inbox.alias("later")
    followed = exists().where(
        *(later.c[name] == inbox.c[name] for name in ("channel", "user_id", "compartment_id")),
        later.c.id > inbox.c.id,
    )
    db = tx.handle()
    query = db.select(inbox).where(
        inbox.c.id > after, inbox.c.state == Stage.DONE, inbox.c.sent_at < now() - KEPT_FOR
    )
    return [
        OldTurn(row.id, CompartmentKey(row.tenant_id, row.compartment_id), row.session_id)
        for row in db.run(query.where(followed).order_by(inbox.c.id).limit(most))
    ]


def prune_turn(turn: OldTurn, tx: Transaction) -> None:
    db = tx.handle(turn.compartment.tenant, turn.compartment.id)
    of_turn = (runs.c.session_id == turn.session) & (runs.c.turn == turn.id)
    its_runs = db.run(db.select(runs, runs.c.id).where(of_turn)).scalars().all()
    for table in tables_with("run_id", Wall.COMPARTMENT):
        kept = [steps.c.name.not_in(UNREPORTED_READS)] if table is steps else []
        delete_where(db, table, table.c.run_id.in_(its_runs), *kept)
    delete_runs(db, db.run(db.select(runs, runs.c.id).where(of_turn, _spent(db))).scalars().all())
    delete_where(db, outbox, outbox.c.turn == turn.id)
    delete_where(db, inbox, inbox.c.id == turn.id)


def spent_runs(tx: Transaction, compartment: CompartmentKey) -> list[str]:
    """Those of pruned turns, whose words have gone since."""
    db = tx.handle(compartment.tenant, compartment.id)
    is_pruned = ~exists().where(inbox.c.id == runs.c.turn)
    query = db.select(runs, runs.c.id).where(runs.c.started_at < now() - KEPT_FOR, is_pruned)
    return list(db.run(query.where(_spent(db))).scalars())


def delete_runs(db: Handle, ids: Collection[str]) -> None:
    if ids:
        for table in tables_with("run_id", Wall.COMPARTMENT):
            delete_where(db, table, table.c.run_id.in_(ids))
        delete_where(db, runs, runs.c.id.in_(ids))


def _spent(db: Handle) -> ColumnElement[bool]:
    """An erasure follows a person's words through runs, so one stays while what it wrote does."""
    lines = db.select(messages, messages.c.id).where(
        messages.c.session_id == runs.c.session_id, messages.c.turn == runs.c.turn
    )
    spent = ~lines.exists()
    for table in texts_written_by_runs():
        written = db.select(table, table.c.trace).where(table.c.trace.is_not(None))
        spent &= runs.c.id.not_in(written)
        spent &= runs.c.parent_id.is_(None) | runs.c.parent_id.not_in(written)
    return spent


def old_claims(tx: Transaction, after: str, most: int) -> list[str]:
    """A conversation's latest says how far it was read. A refused message's keeps it unread."""
    later = claims.alias("later")
    followed = exists().where(
        later.c.conversation == claims.c.conversation,
        later.c.position > claims.c.position,
        later.c.accepted,
    )
    db = tx.handle()
    query = db.select(claims, claims.c.key).where(
        claims.c.key > after, claims.c.accepted, claims.c.sent_at < now() - KEPT_FOR, followed
    )
    return list(db.run(query.order_by(claims.c.key).limit(most)).scalars())


def prune_claims(keys: Collection[str], tx: Transaction) -> None:
    db = tx.handle()
    db.run(db.delete(claims).where(claims.c.key.in_(keys), claims.c.accepted))
