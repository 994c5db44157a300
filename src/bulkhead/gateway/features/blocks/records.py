"""A block as an archive holds it."""

from bulkhead.gateway.db.record_values import Count, Id, Label, Record


class Holder(Record):
    compartment: Id
    profile: Id | None = None
    writes: bool
    outsiders: bool
    detached: bool


class Block(Record):
    label: Label
    description: str
    example: str
    size_limit: Count
    review: bool
    stale_days: Count
    text: str
    person: Id | None = None
    holders: list[Holder]
