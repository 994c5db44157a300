"""A document in an archive."""

from typing import Any

from bulkhead.gateway.db.record_values import Count, Id, Label, PlaceKey, Record, Time


class KnowledgeDocument(Record):
    id: Id
    name: str
    title: str
    media_type: Label
    size: Count
    sha256: Id
    private_to: PlaceKey | None = None
    made_at: Time
    text: str

    def on_import(self) -> dict[str, Any]:
        return {"is_indexed": False}
