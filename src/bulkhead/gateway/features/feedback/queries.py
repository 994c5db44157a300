"""Ratings, the exchanges that they are about, and saved questions."""

from collections.abc import Collection
from dataclasses import dataclass

from sqlalchemy import func

from bulkhead.gateway.db.handle import CompartmentTopic, now
from bulkhead.gateway.db.privacy import asked_from, is_readable
from bulkhead.gateway.db.queries.audit import Audit, AuditKind
from bulkhead.gateway.db.queries.transcript import Kind, Line
from bulkhead.gateway.db.tables.compartment import messages, runs
from bulkhead.gateway.features.feedback.tables import rating_comments, ratings, saved_questions
from bulkhead.routing.ids import PersonId
from bulkhead.routing.places import Place


@dataclass(frozen=True, slots=True)
class Said:
    person: PersonId
    text: str
    private_to: Place | None


@dataclass(frozen=True, slots=True, kw_only=True)
class PoorAnswer:
    trace: str
    question: Said | None
    answer: Said | None
    """Either is `None` once it has been deleted."""
    comments: list[str]
    is_saved: bool


class Ratings(CompartmentTopic):
    def trace_of(self, answer: Line) -> str | None:
        found = self._db.find(runs, session_id=answer.session, turn=answer.turn).all()
        return next((run.id for run in found if run.parent_id is None), None)

    def rate(self, trace: str, person: PersonId, private_to: Place | None, *, good: bool) -> None:
        """It replaces their earlier one."""
        self.withdraw(trace, person, good=not good)
        place = private_to and str(private_to)
        self._db.insert_if_new(
            ratings, trace=trace, person_id=person, is_good=good, private_to=place, made_at=now()
        )

    def withdraw(self, trace: str, person: PersonId, *, good: bool) -> None:
        if self._db.remove(ratings, trace=trace, person_id=person, is_good=good):
            self._db.remove(rating_comments, trace=trace, person_id=person)

    def has_rated(self, trace: str, person: PersonId) -> bool:
        return self._db.find(ratings, trace=trace, person_id=person).first() is not None

    def comment(self, trace: str, person: PersonId, text: str, private_to: Place | None) -> None:
        self._db.upsert(
            rating_comments,
            trace=trace,
            person_id=person,
            text=text,
            private_to=private_to and str(private_to),
            made_at=now(),
        )

    def poor(self, inside: Collection[Place]) -> list[str]:
        """Their traces, the latest to be rated first."""
        query = (
            self._db.select(ratings, ratings.c.trace)
            .where(~ratings.c.is_good, is_readable(ratings.c.private_to))
            .group_by(ratings.c.trace)
            .order_by(func.max(ratings.c.made_at).desc(), ratings.c.trace)
        )
        return list(self._db.run(query, asked_from(inside)).scalars())

    def describe(self, trace: str, inside: Collection[Place]) -> PoorAnswer:
        comments = (
            self._db.select(rating_comments, rating_comments.c.text)
            .where(rating_comments.c.trace == trace, is_readable(rating_comments.c.private_to))
            .order_by(rating_comments.c.made_at)
        )
        return PoorAnswer(
            trace=trace,
            question=self.said(trace, Kind.SAID, inside),
            answer=self.said(trace, Kind.ANSWER, inside),
            comments=list(self._db.run(comments, asked_from(inside)).scalars()),
            is_saved=self._db.find(saved_questions, trace=trace).first() is not None,
        )

    def said(self, trace: str, kind: Kind, inside: Collection[Place]) -> Said | None:
        run = self._db.find(runs, id=trace).first()
        if run is None:
            return None
        query = self._db.select(messages).where(
            messages.c.session_id == run.session_id,
            messages.c.turn == run.turn,
            messages.c.kind == kind,
            is_readable(messages.c.private_to),
        )
        row = self._db.run(query, asked_from(inside)).first()
        if row is None:
            return None
        return Said(row.person_id, row.text, row.private_to and Place.parse(row.private_to))


class SavedQuestions(CompartmentTopic):
    def save(self, trace: str, asker: PersonId, text: str, private_to: Place | None) -> None:
        place = private_to and str(private_to)
        if self._db.insert_if_new(
            saved_questions,
            trace=trace,
            person_id=asker,
            text=text,
            private_to=place,
            made_at=now(),
        ):
            Audit(self._db).record(AuditKind.ADMIN, "question.save", trace=trace)

    def readable(self, inside: Collection[Place]) -> dict[str, str]:
        """By their traces, the newest first."""
        query = self._db.select(saved_questions).where(is_readable(saved_questions.c.private_to))
        rows = self._db.run(query.order_by(saved_questions.c.made_at.desc()), asked_from(inside))
        return {row.trace: row.text for row in rows}

    def remove(self, trace: str) -> None:
        self._db.remove(saved_questions, trace=trace)
        Audit(self._db).record(AuditKind.ADMIN, "question.remove", trace=trace)
