"""Typed ids. A platform's id is checked once, so keys built from ids cannot collide."""

import re
from enum import StrEnum
from typing import NewType


class Platform(StrEnum):
    SLACK = "slack"
    DISCORD = "discord"
    SANDBOX = "sandbox"


# Given by a platform.
SpaceId = NewType("SpaceId", str)
CategoryId = NewType("CategoryId", str)
ChannelId = NewType("ChannelId", str)
ThreadId = NewType("ThreadId", str)
MessageId = NewType("MessageId", str)
UserId = NewType("UserId", str)
RoleId = NewType("RoleId", str)

# Made by Bulkhead.
TenantId = NewType("TenantId", str)
PersonId = NewType("PersonId", str)
ProfileId = NewType("ProfileId", str)
CompartmentId = NewType("CompartmentId", str)

_PLATFORM_ID = re.compile(r"[A-Za-z0-9._-]{1,64}")


class MalformedId(ValueError):
    """An id or a place that cannot be written down without ambiguity."""


def check_ids(*ids: str | None) -> None:
    """Raise `MalformedId` unless each id is free of the separators that keys use."""
    for value in ids:
        if value is not None and not _PLATFORM_ID.fullmatch(value):
            raise MalformedId(f"{value!r} is not an id: use letters, digits, '.', '_' and '-'")
