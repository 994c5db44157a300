"""What a conversation keeps of the scheduled runs that said nothing."""

from bulkhead.gateway.db.handle import CompartmentTopic
from bulkhead.gateway.db.queries.transcript import Kind
from bulkhead.gateway.db.tables.compartment import messages

_MARK = "silent_run_of"


class SilentRuns(CompartmentTopic):
    def keep_only(self, session: str, turn: int, schedule: str) -> None:
        """The next run compares with this one. More would crowd out what people have said."""
        db, here = self._db, messages.c.session_id == session
        marked = db.select(messages, messages.c.turn).where(
            here, messages.c.kind == Kind.ANSWER, messages.c.details[_MARK].as_string() == schedule
        )
        earlier = db.run(marked).scalars().all()
        db.run(db.delete(messages).where(here, messages.c.turn.in_(earlier)))
        answer = {"session_id": session, "turn": turn, "kind": Kind.ANSWER}
        db.change(messages, answer, details={_MARK: schedule})
