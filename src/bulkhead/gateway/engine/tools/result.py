"""What a tool call came to."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

from bulkhead.gateway.db.queries.ledger import Effect
from bulkhead.gateway.db.stores import CompartmentStore


@dataclass(frozen=True, slots=True)
class Result:
    text: str
    outcome: str = "ok"
    """For the trace: `ok`, `cached`, `denied`, `failed` or `unknown`."""
    notice: str = ""
    """Why a tool server failed, for the person."""
    entry: int | None = None
    """Its line in the ledger, which is still to be settled."""
    closing: Callable[[CompartmentStore], None] | None = None
    """Ends a child run. It goes with the checkpoint, or a crash could have the child run again."""

    def for_outsiders(self) -> Self:
        """A failure with its reason left out, also for the model, which would repeat it."""
        text = "The tool is not working just now."
        if self.effect is Effect.UNKNOWN:
            text += " The call may have taken effect, so do not make it again."
        return replace(self, text=text, notice="One of my tools is not working just now.")

    @property
    def effect(self) -> Effect:
        return {"ok": Effect.DONE, "unknown": Effect.UNKNOWN}.get(self.outcome, Effect.FAILED)
