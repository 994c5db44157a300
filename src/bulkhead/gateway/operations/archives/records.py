"""The records in the files that an archive's compartments share."""

from bulkhead.gateway.db.record_values import (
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
