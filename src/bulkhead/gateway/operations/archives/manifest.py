"""What an archive says of itself."""

from typing import Annotated, Final, Literal

from pydantic import Field

from bulkhead.gateway.db.record_values import (
    Count,
    Id,
    Label,
    Number,
    Record,
    SpaceKey,
    Time,
)
from bulkhead.routing.envelopes import Audience
from bulkhead.routing.policy import Right

FORMAT: Final = "bulkhead-archive"
VERSION = 2
"""It rises with any change to the records. A reader takes its own version and all before it."""


class Packed(Record):
    """One compartment."""

    id: Id
    name: Label | None = None
    owner: Id | None = None
    audience: Audience | None = None
    made_in: SpaceKey
    created_at: Time
    retention_days: Annotated[Count, Field(gt=0)] | None = None
    owner_rules: dict[Label, Right] = Field(default_factory=dict)
    folder: str
    counts: dict[str, Number]


class Manifest(Record):
    format: Literal["bulkhead-archive"]
    version: int
    written_by: Label
    made_at: Time
    tenant: Label
    counts: dict[str, Number]
    compartments: list[Packed]
