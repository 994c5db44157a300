"""The questions that no document answered. They are read from the transcript, and go with it."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime

from bulkhead.gateway.db.handle import CompartmentTopic
from bulkhead.gateway.db.privacy import asked_from, is_readable
from bulkhead.gateway.db.queries.transcript import Kind
from bulkhead.gateway.db.tables.compartment import messages, runs
from bulkhead.routing.places import Place

MOST_LISTED = 100


@dataclass(frozen=True, slots=True)
class Question:
    text: str
    asked_at: datetime


class Unanswered(CompartmentTopic):
    def newest(self, inside: Collection[Place]) -> list[Question]:
        m = messages.c
        of_turn = (m.session_id == runs.c.session_id) & (m.turn == runs.c.turn)
        query = (
            self._db.select(runs, m.text, m.said_at)
            .join(messages, of_turn)
            .where(*self._db.own(messages), m.kind == Kind.SAID, is_readable(m.private_to))
            .where(runs.c.parent_id.is_(None), runs.c.report["is_unanswered"].as_boolean())
            .order_by(runs.c.turn.desc())
            .limit(MOST_LISTED)
        )
        return [Question(row.text, row.said_at) for row in self._db.run(query, asked_from(inside))]
