"""What keeps an erasure from being undone by the platform, which still has the messages."""

from collections.abc import Collection, Iterable
from datetime import datetime

from bulkhead.gateway.db import walled
from bulkhead.gateway.db.handle import SystemTopic, TenantTopic, now
from bulkhead.gateway.db.queries.links import Account
from bulkhead.gateway.db.tables.erasure import closed_dms, tombstones
from bulkhead.gateway.db.walled import listed
from bulkhead.routing.envelopes import Message
from bulkhead.routing.ids import UserId
from bulkhead.routing.places import Place, Space
from bulkhead.routing.scope import Scope

_EVERYBODY = ""
_LAID = walled.select(tombstones).where(
    tombstones.c.place.in_(listed("places")), tombstones.c.user_id.in_(listed("users"))
)


class Tombstones(SystemTopic):
    """Each says that what was written in a whole space, or in its DMs, until then is erased."""

    def lay(self, place: Place, user: UserId | None = None) -> None:
        self._db.upsert(tombstones, place=str(place), user_id=user or _EVERYBODY, erased_at=now())

    def erased_at(self, space: Space) -> datetime | None:
        """When the whole space was last erased, alone or with its tenant."""
        query = self._db.select(tombstones, tombstones.c.erased_at).where(
            tombstones.c.place == str(Place.whole(space)), tombstones.c.user_id == _EVERYBODY
        )
        return self._db.run(query).scalar()

    def covered(self, scope: Scope, messages: Collection[Message]) -> set[str]:
        """The keys of those that may not be taken in."""
        space = scope.conversation.space
        places = [Place.whole(space), *([Place.dms(space)] if scope.compartment.owner else [])]
        users = [_EVERYBODY, *{message.author for message in messages}]
        stones = self._db.run(_LAID, {"places": [str(place) for place in places], "users": users})
        return {
            message.key
            for stone in stones
            for message in messages
            if stone.user_id in (_EVERYBODY, message.author) and message.sent_at <= stone.erased_at
        }


class ClosedDms(TenantTopic):
    """One binding covers all of a space's DMs, so one person's is closed here."""

    def has(self, space: Space, user: UserId) -> bool:
        return self._db.find(closed_dms, space=str(space), user_id=user).first() is not None

    def close(self, accounts: Iterable[Account]) -> None:
        for each in accounts:
            self._db.insert_if_new(closed_dms, space=str(each.space), user_id=each.user)

    def reopen(self, accounts: Iterable[Account]) -> None:
        for each in accounts:
            self._db.remove(closed_dms, space=str(each.space), user_id=each.user)
