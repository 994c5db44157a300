"""Outside effects. The intent is recorded before each, and the outcome after."""

from enum import StrEnum

from sqlalchemy import bindparam

from bulkhead.gateway.db import walled
from bulkhead.gateway.db.handle import CompartmentTopic, now
from bulkhead.gateway.db.tables.compartment import ledger
from bulkhead.gateway.db.walled import listed


class Effect(StrEnum):
    INTENDED = "intended"
    """Under way, or cut off."""
    DONE = "done"
    FAILED = "failed"
    UNKNOWN = "unknown"
    """The call ended without saying, and the run knows that."""


_NAMES = (
    walled.select(ledger, ledger.c.name)
    .where(ledger.c.run_id == bindparam("trace"), ledger.c.state.in_(listed("states")))
    .order_by(ledger.c.id)
)


class Ledger(CompartmentTopic):
    def intend(self, trace: str, name: str) -> int:
        return self._db.insert_numbered(
            ledger, run_id=trace, name=name, state=Effect.INTENDED, intended_at=now()
        )

    def settle(
        self,
        entry: int,
        outcome: Effect = Effect.DONE,
        *,
        hash_before: str | None = None,
        hash_after: str | None = None,
    ) -> None:
        self._db.change(
            ledger,
            {"id": entry},
            state=outcome,
            settled_at=now(),
            hash_before=hash_before,
            hash_after=hash_after,
        )

    def note_done(self, trace: str, name: str, **hashes: str | None) -> None:
        """For an effect that commits in the same transaction."""
        self.settle(self.intend(trace, name), Effect.DONE, **hashes)

    def done(self, trace: str) -> list[str]:
        return self._names(trace, Effect.DONE)

    def unknown(self, trace: str) -> list[str]:
        return self._names(trace, Effect.INTENDED, Effect.UNKNOWN)

    def unanswered(self, trace: str) -> list[str]:
        return self._names(trace, Effect.UNKNOWN)

    def cut_off(self, trace: str) -> list[str]:
        return self._names(trace, Effect.INTENDED)

    def _names(self, trace: str, *states: Effect) -> list[str]:
        return list(self._db.run(_NAMES, {"trace": trace, "states": states}).scalars())
