"""How much waits in the inbox, over all tenants."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import case, func, select

from bulkhead.gateway.db.handle import now
from bulkhead.gateway.db.queries.inbox import Stage
from bulkhead.gateway.db.tables.system import inbox
from bulkhead.gateway.db.unscoped.transaction import Transaction

AWAITS_APPROVAL = "awaits_approval"
"""A message that does, and those behind it in its session."""
STAGES = (Stage.WAITING.value, Stage.DELIVERING.value, AWAITS_APPROVAL)
MOST_ROWS = 50_000


@dataclass(frozen=True, slots=True)
class Backlog:
    messages: int = 0
    since: datetime | None = None
    """When the oldest was sent, or its wait for an approval ended."""


def read_backlog(tx: Transaction) -> dict[str, Backlog]:
    """For each of `STAGES`. One statement, which reads only open messages, up to `MOST_ROWS`."""
    db, moment = tx.handle(), now()
    is_parked = (
        (inbox.c.state == Stage.WAITING) & inbox.c.halt.is_(None) & (inbox.c.parked_until > moment)
    )
    since = case((inbox.c.parked_until <= moment, inbox.c.parked_until), else_=inbox.c.sent_at)
    rows = (
        db.select(inbox, inbox.c.session_id, inbox.c.state)
        .add_columns(is_parked.label("is_parked"), since.label("since"))
        .where(inbox.c.state.in_([Stage.WAITING, Stage.DELIVERING]))
        .limit(MOST_ROWS)
        .subquery()
    )
    parked = func.count(case((rows.c.is_parked, 1))).over(partition_by=rows.c.session_id)
    stage = case((parked > 0, AWAITS_APPROVAL), else_=rows.c.state).label("stage")
    staged = select(stage, rows.c.since).subquery()
    figures = func.count().label("messages"), func.min(staged.c.since).label("since")
    query = select(staged.c.stage, *figures).group_by(staged.c.stage)
    found = {row.stage: Backlog(row.messages, row.since) for row in db.run(query)}
    return {name: found.get(name, Backlog()) for name in STAGES}
