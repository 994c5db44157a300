"""Who a person is to a tenant: staff or outsider, and how far they may administer."""

from dataclasses import dataclass
from enum import IntEnum

from bulkhead.routing.envelopes import Speaker, Standing
from bulkhead.routing.ids import RoleId, TenantId, UserId, check_ids
from bulkhead.routing.places import Space


class Role(IntEnum):
    """Each includes those before it. The operator has the shell, and so needs no role."""

    MEMBER = 1
    SPACE_ADMIN = 2
    TENANT_ADMIN = 3


@dataclass(frozen=True, slots=True, kw_only=True)
class Tenant:
    id: TenantId
    name: str
    admin_space: Space
    admins: frozenset[str] = frozenset()
    """People named as tenant admins, each as `account` writes them."""
    staff_roles: frozenset[RoleId] = frozenset()
    models: tuple[str, ...] = ()
    """The models that admins may choose from in chat."""


def account(space: Space, user: UserId) -> str:
    return f"{space}/{user}"


def parse_account(text: str) -> tuple[Space, UserId]:
    """The inverse of `account`. Raises `MalformedId`."""
    space, _, user = text.partition("/")
    check_ids(user)
    return Space.parse(space), UserId(user)


def role_of(tenant: Tenant, space: Space, speaker: Speaker) -> Role:
    if speaker.standing is not Standing.MEMBER:
        return Role.MEMBER
    if account(space, speaker.id) in tenant.admins:
        return Role.TENANT_ADMIN
    if not speaker.is_platform_admin:
        return Role.MEMBER
    return Role.TENANT_ADMIN if space == tenant.admin_space else Role.SPACE_ADMIN


def all_members_are_staff(tenant: Tenant, space: Space) -> bool:
    """Where anybody may join a space, only its tenant can say so, by naming `@everyone`."""
    if space.traits.members_are_staff:
        return True
    return space.traits.has_everyone_role and everyone_in(space) in tenant.staff_roles


def everyone_in(server: Space) -> RoleId:
    """The role `@everyone` has its server's id."""
    return RoleId(server.id)


def is_staff(tenant: Tenant, space: Space, speaker: Speaker) -> bool:
    if speaker.standing is not Standing.MEMBER:
        return False
    if all_members_are_staff(tenant, space) or role_of(tenant, space, speaker) > Role.MEMBER:
        return True
    return bool(speaker.roles & tenant.staff_roles)
