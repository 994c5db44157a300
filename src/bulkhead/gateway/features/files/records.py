"""A file in an archive."""

from bulkhead.gateway.db.record_values import (
    Count,
    Id,
    Label,
    PlaceKey,
    Record,
    Time,
)


class File(Record):
    id: Id
    name: str
    path: str
    media_type: Label
    size: Count
    sha256: Id
    text: str
    person: Id
    source_key: Label | None = None
    private_to: PlaceKey | None = None
    made_at: Time
