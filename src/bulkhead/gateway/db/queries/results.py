"""Tool results that are kept for a while. They are run state, and search never finds them."""

from datetime import timedelta

from sqlalchemy import func

from bulkhead.gateway.db.handle import CompartmentTopic, new_id, now
from bulkhead.gateway.db.tables.tools import cached_results, long_results
from bulkhead.routing.ids import PersonId


class LongResults(CompartmentTopic):
    """The whole of a result that was cut, until its run ends."""

    def add(self, trace: str, text: str) -> str:
        result = new_id()
        self._db.insert(long_results, id=result, run_id=trace, text=text)
        return result

    def part(self, trace: str, result: str, start: int, length: int) -> tuple[str, int] | None:
        """That part, and the length of the whole."""
        text = long_results.c.text
        query = self._db.select(
            long_results,
            func.substr(text, start + 1, length).label("part"),
            func.length(text).label("whole"),
        ).where(long_results.c.id == result, long_results.c.run_id == trace)
        row = self._db.run(query).first()
        return (row.part, row.whole) if row else None

    def discard(self, trace: str) -> None:
        self._db.remove(long_results, run_id=trace)


class CachedResults(CompartmentTopic):
    def get(self, key: str) -> str | None:
        query = self._db.select(cached_results, cached_results.c.text).where(
            cached_results.c.key == key, cached_results.c.expires_at > now()
        )
        return self._db.run(query).scalar()

    def put(self, key: str, text: str, person: PersonId, lasting: timedelta) -> None:
        self._db.run(self._db.delete(cached_results).where(cached_results.c.expires_at <= now()))
        self._db.upsert(
            cached_results, key=key, person_id=person, text=text, expires_at=now() + lasting
        )
