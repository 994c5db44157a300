"""What a tool call came to."""

from collections.abc import Callable
from dataclasses import dataclass

from bulkhead.gateway.store.ledger import Effect
from bulkhead.gateway.store.transaction import CompartmentStore


@dataclass(frozen=True, slots=True)
class Result:
    text: str
    outcome: str = "ok"
    """For the trace: `ok`, `cached`, `denied`, `failed` or `unknown`."""
    notice: str = ""
    """For the person."""
    entry: int | None = None
    """Its line in the ledger, which is still to be settled."""
    closing: Callable[[CompartmentStore], None] | None = None
    """Ends a child run. It goes with the checkpoint, or a crash could have the child run again."""

    @property
    def effect(self) -> Effect:
        return {"ok": Effect.DONE, "unknown": Effect.UNKNOWN}.get(self.outcome, Effect.FAILED)
