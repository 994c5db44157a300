"""When this install was restored from a backup, and whether it has been told to go on."""

from datetime import datetime

from sqlalchemy import bindparam, func

from bulkhead.gateway.db import walled
from bulkhead.gateway.db.handle import SystemTopic, now
from bulkhead.gateway.db.tables.restoring import restores

_PAUSED = restores.c.resumed_at.is_(None)
_AFTER = walled.select(restores).where(restores.c.restored_at > bindparam("moment"))


class Restores(SystemTopic):
    def pause(self, taken_at: datetime) -> None:
        self._db.insert(restores, restored_at=now(), taken_at=taken_at)

    def paused_since(self) -> datetime | None:
        query = self._db.select(restores, func.max(restores.c.restored_at)).where(_PAUSED)
        return self._db.run(query).scalar()

    def resume(self) -> None:
        self._db.run(self._db.update(restores).where(_PAUSED).values(resumed_at=now()))

    def came_after(self, sent_at: datetime) -> bool:
        """If so, whatever was done about a message of that time may be forgotten."""
        return self._db.run(_AFTER, {"moment": sent_at}).first() is not None
