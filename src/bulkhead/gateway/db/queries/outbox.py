"""What is to be posted, written before it is sent."""

from dataclasses import asdict, dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import bindparam

from bulkhead.adapters.commands import Button
from bulkhead.adapters.protocol import Appearance
from bulkhead.gateway.db import walled
from bulkhead.gateway.db.handle import CompartmentTopic, new_id, now
from bulkhead.gateway.db.queries.inbox import InboxItem
from bulkhead.gateway.db.tables.compartment import outbox
from bulkhead.routing.ids import MessageId, UserId
from bulkhead.routing.places import Place


class Purpose(StrEnum):
    DRAFT = "draft"
    """Shows an answer as it comes. It ends up edited into a piece of the answer, or deleted.

    One with buttons shows the turn's steps, and is always deleted."""
    ANSWER = "answer"
    WHOLE_ANSWER = "whole_answer"
    """The Markdown of an answer that is too long for posts, to be uploaded."""
    OFFER = "offer"
    """Asks a person to decide something, with buttons."""
    FILE = "file"
    """An upload. Its text is the file's name."""
    FOR_STAFF = "for_staff"
    """An answer to review, or a call for a person."""
    NOTICE = "notice"
    """Bulkhead's own words. They hold nothing of a compartment's, so they need no route."""


class Progress(StrEnum):
    HELD = "held"
    """It follows an answer that waits for review, if staff send that."""
    PENDING = "pending"
    SENDING = "sending"
    """It may or may not have arrived."""
    SENT = "sent"
    DROPPED = "dropped"


@dataclass(frozen=True, slots=True, kw_only=True)
class OutboxPiece:
    key: str = field(default_factory=new_id)
    purpose: Purpose
    text: str
    buttons: tuple[Button, ...] = ()
    private_to: UserId | None = None
    """Shown to this person alone. Its text is then Markdown, still to be rendered."""
    file: str | None = None
    appearance: Appearance | None = None
    staff_place: Place | None = None
    """It goes there, and not into the conversation."""
    progress: Progress = Progress.PENDING
    attempted_at: datetime | None = None
    message: MessageId | None = None


_PIECES = (
    walled.select(outbox)
    .where(outbox.c.turn == bindparam("turn"), outbox.c.state != Progress.DROPPED)
    .where(outbox.c.state != Progress.HELD)
    .order_by(outbox.c.id)
)


class Outbox(CompartmentTopic):
    def add(self, item: InboxItem, piece: OutboxPiece) -> None:
        self._db.insert(
            outbox,
            key=piece.key,
            session_id=item.session,
            turn=item.turn,
            kind=piece.purpose,
            text=piece.text,
            buttons=[asdict(button) for button in piece.buttons],
            whisper_to=piece.private_to,
            file_id=piece.file,
            appearance=piece.appearance and asdict(piece.appearance),
            staff_place=piece.staff_place and str(piece.staff_place),
            state=piece.progress,
        )

    def pieces(self, turn: int) -> list[OutboxPiece]:
        """In order, without those that are dropped or held."""
        return [
            OutboxPiece(
                key=row.key,
                purpose=Purpose(row.kind),
                text=row.text,
                buttons=tuple(Button(**button) for button in row.buttons),
                private_to=row.whisper_to,
                file=row.file_id,
                appearance=row.appearance and Appearance(**row.appearance),
                staff_place=row.staff_place and Place.parse(row.staff_place),
                progress=Progress(row.state),
                attempted_at=row.attempted_at,
                message=row.message_id,
            )
            for row in self._db.run(_PIECES, {"turn": turn})
        ]

    def involves_staff(self, turn: int) -> bool:
        return bool(self._db.find(outbox, turn=turn, kind=Purpose.FOR_STAFF).all())

    def hold_files(self, turn: int) -> list[tuple[str, str]]:
        """Returns the id and the name of each."""
        files = {"turn": turn, "kind": Purpose.FILE}
        self._db.change(outbox, files | {"state": Progress.PENDING}, state=Progress.HELD)
        held = self._db.find(outbox, **files, state=Progress.HELD)
        return [(row.file_id, row.text) for row in held]

    def release_held(self, turn: int) -> None:
        self._db.change(outbox, {"turn": turn, "state": Progress.HELD}, state=Progress.PENDING)

    def drop_held(self, turn: int) -> None:
        held = {"turn": turn, "state": Progress.HELD}
        self._db.change(outbox, held, state=Progress.DROPPED, text="")

    def sending(self, key: str) -> None:
        self._set(key, state=Progress.SENDING, attempted_at=now())

    def not_sent(self, key: str) -> None:
        """The platform said that nothing happened."""
        self._set(key, state=Progress.PENDING, attempted_at=None)

    def sent(self, key: str, message: MessageId) -> None:
        """The transcript keeps the words from here on."""
        self._set(key, state=Progress.SENT, message_id=message, text="")

    def drop(self, key: str) -> None:
        self._set(key, state=Progress.DROPPED, text="")

    def _set(self, key: str, **values: Any) -> None:
        self._db.change(outbox, {"key": key}, **values)
