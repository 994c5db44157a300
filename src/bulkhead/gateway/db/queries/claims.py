"""What has been done about each platform message, so that nothing is done twice."""

from collections.abc import Collection
from datetime import datetime, timedelta

from sqlalchemy import bindparam, func

from bulkhead.gateway.db import walled
from bulkhead.gateway.db.handle import CompartmentKey, SystemTopic, now
from bulkhead.gateway.db.tables.system import bookmarks, claims, copies, notices
from bulkhead.routing.envelopes import Address, Message
from bulkhead.routing.ids import MessageId, Platform

KEPT_FOR = timedelta(days=90)
"""How long the bookkeeping of a message and its turn is kept."""

_LATEST = (
    walled.select(claims)
    .where(claims.c.conversation == bindparam("conversation"))
    .order_by(claims.c.position.desc())
    .limit(1)
)
_LAST_ACCEPTED = _LATEST.where(claims.c.accepted, claims.c.position < bindparam("before"))


def _position(message: str) -> str:
    """A platform's message ids grow with time. Padded, they also sort that way as text."""
    return message.rjust(32, "0")


class Claims(SystemTopic):
    """A `conversation` is the address at which a message is answered."""

    def exists(self, key: str) -> bool:
        return self._db.find(claims, key=key).first() is not None

    def claim(self, message: Message, conversation: Address, *, accepted: bool) -> bool:
        """False if it was claimed before, or its claim may have been pruned."""
        if message.sent_at < now() - KEPT_FOR:
            latest = self._db.run(_LATEST, {"conversation": str(conversation)}).first()
            if latest and latest.position > _position(message.id):
                return False
        return self._db.insert_if_new(
            claims,
            key=message.key,
            conversation=str(conversation),
            position=_position(message.id),
            message_id=message.id,
            accepted=accepted,
            sent_at=message.sent_at,
        )

    def turned_away(self, keys: list[str]) -> set[str]:
        """Which of these messages were refused, or were commands."""
        query = self._db.select(claims, claims.c.key).where(
            claims.c.key.in_(keys), ~claims.c.accepted
        )
        return set(self._db.run(query).scalars())

    def last_accepted_at(self, conversation: Address, before: MessageId) -> datetime | None:
        wanted = {"conversation": str(conversation), "before": _position(before)}
        claim = self._db.run(_LAST_ACCEPTED, wanted).first()
        return claim.sent_at if claim else None

    def accepted_between(
        self, conversation: Address, start: datetime, end: datetime, limit: int
    ) -> list[MessageId]:
        """The latest first."""
        query = _LATEST.where(claims.c.accepted, claims.c.sent_at.between(start, end)).limit(limit)
        rows = self._db.run(query, {"conversation": str(conversation)})
        return [MessageId(row.message_id) for row in rows]

    def last_seen(self, conversation: Address) -> MessageId | None:
        """`None` if nobody has addressed the bot there."""
        claim = self._db.run(_LATEST, {"conversation": str(conversation)}).first()
        if claim is None:
            return None
        seen = [claim, *self._db.find(bookmarks, conversation=str(conversation))]
        return MessageId(max((row.message_id for row in seen), key=_position))

    def bookmark(self, conversation: Address, message: MessageId) -> None:
        """Chatter is not claimed, so this says how far it has been seen."""
        self._db.upsert(bookmarks, conversation=str(conversation), message_id=message)

    def recently_active(self, platform: Platform, since: datetime, limit: int) -> list[Address]:
        """The most recent first."""
        query = (
            self._db.select(claims, claims.c.conversation)
            .where(claims.c.sent_at > since, claims.c.conversation.startswith(f"{platform}/"))
            .group_by(claims.c.conversation)
            .order_by(func.max(claims.c.sent_at).desc())
            .limit(limit)
        )
        return [Address.parse(text) for text in self._db.run(query).scalars()]


class MessageLocations(SystemTopic):
    """Which compartments keep a message, so that an edit or a deletion can follow it there."""

    def note(self, key: str, compartment: CompartmentKey) -> None:
        self._db.insert_if_new(
            copies, key=key, tenant_id=compartment.tenant, compartment_id=compartment.id
        )

    def holders(self, key: str) -> list[CompartmentKey]:
        rows = self._db.find(copies, key=key)
        return [CompartmentKey(row.tenant_id, row.compartment_id) for row in rows]

    def kept_only_by_others(self, keys: list[str], compartment: CompartmentKey) -> set[str]:
        rows = self._db.run(self._db.select(copies).where(copies.c.key.in_(keys))).all()
        ours = {row.key for row in rows if row.compartment_id == compartment.id}
        return {row.key for row in rows} - ours


class Notices(SystemTopic):
    def take_turn(self, subject: str, at_most_every: timedelta) -> bool:
        """Whether a notice about `subject` may go out now. A yes counts as sending it."""
        if self._db.insert_if_new(notices, subject=subject, told_at=now()):
            return True
        renew = (
            self._db.update(notices)
            .where(notices.c.subject == subject, notices.c.told_at <= now() - at_most_every)
            .values(told_at=now())
        )
        return self._db.run(renew).rowcount > 0

    def forget_old(self) -> None:
        """No notice is kept from repeating for longer than this."""
        self._db.run(self._db.delete(notices).where(notices.c.told_at < now() - KEPT_FOR))

    def give_back(self, subjects: Collection[str]) -> None:
        """These reached nobody, so they may go out again."""
        self._db.run(self._db.delete(notices).where(notices.c.subject.in_(list(subjects))))
