"""The records in the files that an archive's compartments share."""

from bulkhead.gateway.db.record_values import (
    Count,
    Id,
    Label,
    Record,
    SpaceKey,
)


class Person(Record):
    id: Id
    space: SpaceKey | None = None
    user: Id | None = None


class Profile(Record):
    id: Id
    name: Label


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
