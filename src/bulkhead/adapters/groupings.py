"""Optional capabilities, for the ways in which a platform groups its people and its channels."""

from typing import Protocol, runtime_checkable

from bulkhead.routing.ids import CategoryId, RoleId, UserId
from bulkhead.routing.places import Place, Space


@runtime_checkable
class ListsGroups(Protocol):
    """A person's roles cost a look-up of their own, so `identify` leaves them out."""

    async def groups_of(self, space: Space, user: UserId) -> frozenset[RoleId]:
        """Raises `LookupFailed`."""


@runtime_checkable
class HasCategories(Protocol):
    async def categories(self, space: Space) -> dict[Place, CategoryId | None]:
        """Of every channel, hidden ones too. Raises `LookupFailed`."""
