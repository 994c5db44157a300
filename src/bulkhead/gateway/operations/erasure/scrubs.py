"""A note that rows were erased and the files not yet rewritten. It survives a crash between."""

from collections.abc import Collection
from datetime import datetime

from bulkhead.gateway.db.handle import Topic, new_id, now
from bulkhead.gateway.db.tables.erasure import scrubs_owed


class ScrubsOwed(Topic):
    def add(self) -> None:
        self._db.insert(scrubs_owed, id=new_id(), since=now())

    def all(self) -> dict[str, datetime]:
        return {row.id: row.since for row in self._db.run(self._db.select(scrubs_owed))}

    def settle(self, done: Collection[str]) -> None:
        self._db.run(self._db.delete(scrubs_owed).where(scrubs_owed.c.id.in_(list(done))))
