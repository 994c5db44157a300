"""What keeps an erasure from being undone by the platform, which still has the messages."""

from collections.abc import Collection, Iterable

from bulkhead.gateway.store.handle import Topic, now
from bulkhead.gateway.store.tables.erasure import closed_dms, tombstones
from bulkhead.routing.envelopes import Message
from bulkhead.routing.ids import UserId
from bulkhead.routing.places import Place, Space

_EVERYBODY = ""


class Tombstones(Topic):
    """Each says that what was written in a whole space, or in its DMs, until then is erased."""

    def lay(self, place: Place, user: UserId | None = None) -> None:
        self._db.upsert(tombstones, place=str(place), user_id=user or _EVERYBODY, erased_at=now())

    def covered(self, space: Space, messages: Collection[Message], *, in_dm: bool) -> set[str]:
        """The keys of those that may not be taken in."""
        places = [Place.whole(space), *([Place.dms(space)] if in_dm else [])]
        query = self._db.select(tombstones).where(
            tombstones.c.place.in_([str(place) for place in places]),
            tombstones.c.user_id.in_([_EVERYBODY, *{message.author for message in messages}]),
        )
        return {
            message.key
            for stone in self._db.run(query)
            for message in messages
            if stone.user_id in (_EVERYBODY, message.author) and message.sent_at <= stone.erased_at
        }


class ClosedDms(Topic):
    """One binding covers all of a space's DMs, so one person's is closed here."""

    def has(self, space: Space, user: UserId) -> bool:
        query = self._db.select(closed_dms).where(
            closed_dms.c.space == str(space), closed_dms.c.user_id == user
        )
        return self._db.run(query).first() is not None

    def close(self, accounts: Iterable[tuple[Space, UserId]]) -> None:
        for space, user in accounts:
            self._db.insert_if_new(closed_dms, space=str(space), user_id=user)

    def reopen(self, accounts: Iterable[tuple[Space, UserId]]) -> None:
        for space, user in accounts:
            self._db.run(
                self._db.delete(closed_dms).where(
                    closed_dms.c.space == str(space), closed_dms.c.user_id == user
                )
            )
