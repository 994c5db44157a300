"""Whether a space's bindings name user groups, which are looked up only if they do."""

from cachetools import TTLCache

from bulkhead.adapters.errors import LookupFailed
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.routing.bindings import Admit, Level
from bulkhead.routing.envelopes import Speaker, Standing
from bulkhead.routing.places import Space

NOT_LOOKED_UP = "a binding has just begun to name a user group"

_REMEMBERED = 10_000
_TRUSTED_SECONDS = 60


class RolesUnknown(LookupFailed):
    """The decision turns on the speaker's groups, and the platform has not said which they are."""


class GroupUse(TTLCache[Space, bool]):
    """An outdated "no" decides nothing wrongly, since `require_roles` catches it."""

    def __init__(self) -> None:
        super().__init__(_REMEMBERED, _TRUSTED_SECONDS)


def names_groups(tx: Transaction, space: Space) -> bool:
    tenant = tx.tenants.of_space(space)
    return tenant is not None and tx.tenant(tenant.id).bindings.name_roles(space)


def can_have_groups(speaker: Speaker) -> bool:
    return speaker.standing in (Standing.MEMBER, Standing.GUEST)


def require_roles(admit: Admit, speaker: Speaker) -> None:
    """Raises `RolesUnknown` if only a group could admit them."""
    by_group = admit.level is Level.LISTED and admit.roles and speaker.id not in admit.people
    if by_group and speaker.roles_unknown:
        raise RolesUnknown(speaker.roles_unknown)
