"""A schedule in an archive."""

from typing import Any

from bulkhead.gateway.db.handle import new_id
from bulkhead.gateway.db.record_values import (
    Id,
    Label,
    PlaceKey,
    Record,
    Time,
)


class Schedule(Record):
    id: Id
    person: Id
    owner: str
    task: str
    cron: Label | None = None
    zone: Label
    needs: list[Label]
    conversation: PlaceKey
    private_to: PlaceKey | None = None
    made_at: Time
    last_due_at: Time | None = None
    last_refusal: Label | None = None

    def on_import(self) -> dict[str, Any]:
        """Its id is unique in the whole install."""
        return {"id": new_id()[:12]}
