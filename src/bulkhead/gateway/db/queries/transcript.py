"""What was said in a compartment's sessions. Each row names its person, so it can be erased."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import Row, Select, Text, bindparam, cast, func

from bulkhead.gateway.db import walled
from bulkhead.gateway.db.handle import CompartmentTopic, now
from bulkhead.gateway.db.queries.sessions import Session
from bulkhead.gateway.db.search_index.entries import Entries, Entry
from bulkhead.gateway.db.tables.compartment import messages, outbox, sessions
from bulkhead.gateway.db.walled import listed
from bulkhead.routing.ids import MessageId, PersonId
from bulkhead.routing.places import Place


class Kind(StrEnum):
    HEARD = "heard"
    """From the tail of a thread, or replied to. It started no turn."""
    SAID = "said"
    TOOL = "tool"
    """A call together with its result, so that the two cannot be parted."""
    ANSWER = "answer"
    FILE = "file"
    """A passage of a file. Only a search gives one: it is no row of the transcript."""
    ASIDE = "aside"
    """What passes between assistants, or their tools, while a turn runs. It goes with the turn."""


_NEVER_RECALLED = (Kind.TOOL, Kind.ASIDE)

_BY_ID = walled.select(messages).where(messages.c.id.in_(listed("ids")))
_SINCE_RESET = walled.select(messages).where(
    messages.c.session_id == bindparam("session"), messages.c.turn > bindparam("after_turn")
)
_RECENT = (
    _SINCE_RESET.where(messages.c.kind != Kind.ASIDE, messages.c.turn <= bindparam("through_turn"))
    .order_by(messages.c.turn.desc(), messages.c.id.desc())
    .limit(bindparam("most"))
)
_OPENING = (
    _SINCE_RESET.where(messages.c.kind == Kind.SAID)
    .order_by(messages.c.turn, messages.c.id)
    .limit(1)
)
_DISCARD_WORKINGS = walled.delete(messages).where(
    messages.c.session_id == bindparam("session"),
    messages.c.turn == bindparam("of_turn"),
    ((messages.c.kind == Kind.TOOL) & messages.c.speaker.in_(listed("tools")))
    | (messages.c.kind == Kind.ASIDE),
)


@dataclass(frozen=True, slots=True, kw_only=True)
class Line:
    session: str
    turn: int
    kind: Kind
    person: PersonId
    """Who wrote it or, for an answer or a tool's result, whom it was for."""
    speaker: str
    """A display name, or the name of a profile, a tool or a file."""
    text: str
    details: dict[str, Any] = field(default_factory=dict)
    """A message's `attachments` and `quotes`, or a tool call's `arguments`."""
    source_key: str | None = None
    private_to: Place | None = None
    said_at: datetime = field(default_factory=now)
    id: int = 0


class Transcript(CompartmentTopic):
    """The search index follows each change, in the same transaction."""

    def add(self, line: Line) -> int:
        private_to = str(line.private_to) if line.private_to else None
        line_id = self._db.insert_numbered(
            messages,
            session_id=line.session,
            turn=line.turn,
            kind=line.kind,
            person_id=line.person,
            speaker=line.speaker,
            text=line.text,
            details=line.details,
            source_key=line.source_key,
            private_to=private_to,
            said_at=line.said_at,
        )
        if line.kind not in _NEVER_RECALLED:
            text = text_with_quotes(line.text, line.details)
            entry = Entry.of_line(line_id, text, private_to, line.session, line.turn)
            Entries(self._db).add([entry])
        return line_id

    def by_id(self, ids: Collection[int]) -> list[Line]:
        return self._lines(_BY_ID, ids=list(ids)) if ids else []

    def recent(self, session: Session, *, through_turn: int, limit: int) -> list[Line]:
        """The last lines since the session was reset, oldest first."""
        return self._lines(
            _RECENT,
            session=session.id,
            after_turn=session.reset_after_turn,
            through_turn=through_turn,
            most=limit,
        )

    def opening(self, session: Session) -> Line | None:
        """The first thing said to the bot since the session was reset."""
        lines = self._lines(_OPENING, session=session.id, after_turn=session.reset_after_turn)
        return next(iter(lines), None)

    def last_turn(self, session: str) -> int:
        query = self._db.select(messages, func.max(messages.c.turn))
        return self._db.run(query.where(messages.c.session_id == session)).scalar() or 0

    def said_in(self, session: str, turn: int) -> Line | None:
        """The message that began a turn. Later ones may have steered it."""
        rows = self._db.find(messages, session_id=session, turn=turn, kind=Kind.SAID).all()
        return min(map(_line, rows), key=lambda line: line.id, default=None)

    def from_message(self, source_key: str) -> Line | None:
        row = self._db.find(messages, source_key=source_key).first()
        return _line(row) if row else None

    def answer_posted_as(self, post: MessageId, places: Collection[Place]) -> Line | None:
        """The answer that one of the bot's posts in these conversations is a piece of."""
        there = self._db.select(sessions, sessions.c.id).where(
            sessions.c.conversation.in_([str(place) for place in places])
        )
        pieces = self._db.select(outbox).where(
            outbox.c.session_id.in_(there), outbox.c.message_id == post, outbox.c.kind == "answer"
        )
        if piece := self._db.run(pieces.limit(1)).first():
            rows = self._db.find(
                messages, session_id=piece.session_id, turn=piece.turn, kind=Kind.ANSWER
            )
            return next(map(_line, rows.all()), None)
        return None

    def carrying(self, attachment: str) -> list[str]:
        """The keys of the messages whose details have this id of the platform's."""
        query = self._db.select(messages, messages.c.source_key).where(
            messages.c.kind.in_([Kind.SAID, Kind.HEARD]),
            messages.c.source_key.is_not(None),
            cast(messages.c.details, Text).contains(attachment, autoescape=True),
        )
        return list(self._db.run(query).scalars())

    def discard_workings(self, session: str, turn: int, tools: Collection[str]) -> None:
        """A turn's asides, and its calls to these tools."""
        self._db.run(_DISCARD_WORKINGS, {"session": session, "of_turn": turn, "tools": list(tools)})

    def rewrite(self, source_key: str, text: str) -> None:
        statement = self._db.update(messages).where(messages.c.source_key == source_key)
        rows = self._db.run(statement.values(text=text).returning(messages)).all()
        Entries(self._db).replace(entries_of(rows))

    def move(self, line: int, turn: int) -> None:
        """Make it part of another turn of its session."""
        statement = self._db.update(messages).where(messages.c.id == line)
        rows = self._db.run(statement.values(turn=turn).returning(messages)).all()
        Entries(self._db).replace(entries_of(rows))

    def set_details(self, line: int, details: dict[str, Any]) -> None:
        self._db.change(messages, {"id": line}, details=details)

    def remove(self, source_key: str) -> None:
        self._db.remove(messages, source_key=source_key)

    def _lines(self, query: Select[Any], **parameters: Any) -> list[Line]:
        """In the order of the conversation: a tail is stored after the message that it led to."""
        lines = map(_line, self._db.run(query, parameters))
        return sorted(lines, key=lambda line: (line.turn, line.kind is not Kind.HEARD, line.id))


def text_with_quotes(text: str, details: dict[str, Any] | None) -> str:
    """A forward or an alert has few words of its own to be known by."""
    quotes = [f"({each['origin']}) {each['text']}" for each in (details or {}).get("quotes", ())]
    return "\n".join(filter(None, [text, *quotes]))


def entries_of(rows: Iterable[Row[Any]]) -> list[Entry]:
    """A tool's result is business data that goes stale, so it is never recalled."""
    return [
        Entry.of_line(
            row.id,
            text_with_quotes(row.text, row.details),
            row.private_to,
            row.session_id,
            row.turn,
        )
        for row in rows
        if row.kind not in _NEVER_RECALLED
    ]


def _line(row: Row[Any]) -> Line:
    return Line(
        id=row.id,
        session=row.session_id,
        turn=row.turn,
        kind=Kind(row.kind),
        person=row.person_id,
        speaker=row.speaker,
        text=row.text,
        details=row.details,
        source_key=row.source_key,
        private_to=row.private_to and Place.parse(row.private_to),
        said_at=row.said_at,
    )
