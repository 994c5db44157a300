"""Applies the head of a tenant file: the tenant itself, and its spaces."""

from collections.abc import Iterable
from dataclasses import replace

from bulkhead.gateway.base.refusal import Refusal
from bulkhead.gateway.base.toml_file import BadFile, blaming
from bulkhead.gateway.db.queries.audit import OPERATOR, AuditFilter, AuditKind, Reader
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.operations.tenant_file.head import EVERYONE, TenantFile
from bulkhead.routing.edits import Moment
from bulkhead.routing.ids import RoleId
from bulkhead.routing.places import Space
from bulkhead.routing.roles import Tenant, everyone_in, parse_account

DEMO_TENANT = "sandbox"
_SETTINGS = ("admin_space", "admins", "staff_roles", "models")


def enrol(
    tx: Transaction, file: TenantFile, *, force: bool = False
) -> tuple[Tenant, Moment, list[str]]:
    """The tenant, the edit that has begun on it, and the plan so far."""
    plan = []
    found = tx.tenants.named(file.tenant)
    if found is None:
        if not force:
            _check_not_erased(tx, file)
        found = tx.tenants.create(file.tenant, _first_admin_space(file))
        plan.append(f"+ tenant {found.name}")
    elif file.spaces and not tx.tenants.spaces(found.id):
        # An import made it, and only the operator may say whose admins run it.
        found = replace(found, admin_space=_first_admin_space(file))
        tx.tenants.save(found)
    elif may_be_namesake(tx, found, file.spaces):
        raise BadFile(
            f"tenant: {found.name} was given that name by its own admin, and has none of these "
            "spaces. If it is the tenant that you mean, list one of its spaces too"
        )
    moment = tx.tenants.begin_edit(found.id)
    for space in file.spaces:
        with blaming("spaces"):
            is_new = is_new_space(tx, found, space)
        if is_new:
            tx.tenants.enrol(found.id, space)
            plan.append(f"+ space {space}")
    tenant = _with_settings(found, file, tx.tenants.spaces(found.id))
    if changed := [name for name in _SETTINGS if getattr(tenant, name) != getattr(found, name)]:
        tx.tenants.save(tenant)
        plan.append(f"~ tenant {tenant.name}: {', '.join(changed)}")
    return tenant, moment, plan


def may_be_namesake(tx: Transaction, tenant: Tenant, spaces: Iterable[Space]) -> bool:
    """An admin can rename their tenant to any free name, so that alone must bring it nothing."""
    if set(spaces) & set(tx.tenants.spaces(tenant.id)):
        return False
    renamings = AuditFilter(kind=AuditKind.ADMIN, action="tenant.rename")
    last = tx.tenant(tenant.id).audit.latest(Reader(), renamings, 1)
    return any(entry.actor != OPERATOR for entry in last)


def _first_admin_space(file: TenantFile) -> Space:
    if not file.spaces:
        raise BadFile(f"spaces: there is no tenant {file.tenant} yet, and a new one needs a space")
    if file.admin_space is None and len(set(file.spaces)) > 1:
        raise BadFile("admin_space: with several spaces, say whose admins run the tenant")
    return file.admin_space or file.spaces[0]


def _check_not_erased(tx: Transaction, file: TenantFile) -> None:
    """A file that is applied as a routine must not bring back a tenant that has left."""
    for space in file.spaces if file.tenant != DEMO_TENANT else []:
        if tx.tenants.of_space(space) is None and (erased := tx.tombstones.erased_at(space)):
            raise BadFile(
                f"spaces: the tenant of {space} was erased on {erased:%Y-%m-%d}. "
                "To start afresh there, use `bulkhead tenant create` or --force"
            )


def is_new_space(tx: Transaction, tenant: Tenant, space: Space) -> bool:
    # The sandbox has no sign-in, so it must never be a way into a real tenant.
    if space.traits.is_demo != (tenant.name == DEMO_TENANT):
        raise Refusal(f"the tenant {DEMO_TENANT} and its space are for the demo alone")
    owner = tx.tenants.of_space(space)
    if owner and owner.id != tenant.id:
        raise Refusal(f"{space} belongs to tenant {owner.name}")
    return owner is None


def _with_settings(tenant: Tenant, file: TenantFile, spaces: list[Space]) -> Tenant:
    if file.admin_space and file.admin_space not in spaces:
        raise BadFile(f"admin_space: {file.admin_space} is not in `spaces`")
    for admin in file.admins or []:
        if parse_account(admin)[0] not in spaces:
            raise BadFile(f"admins: {admin} is not in one of `spaces`")
    return replace(
        tenant,
        admin_space=file.admin_space or tenant.admin_space,
        admins=tenant.admins if file.admins is None else frozenset(file.admins),
        staff_roles=_staff_roles(tenant, file, spaces),
        models=tenant.models if file.models is None else tuple(file.models),
    )


def _staff_roles(tenant: Tenant, file: TenantFile, spaces: list[Space]) -> frozenset[RoleId]:
    if file.staff_roles is None:
        return tenant.staff_roles
    roles = frozenset(file.staff_roles)
    if EVERYONE not in roles:
        return roles
    servers = [space for space in spaces if space.traits.has_everyone_role]
    if len(servers) != 1:
        raise BadFile(
            "staff_roles: @everyone needs exactly one Discord server. "
            "With several, write the id of each whose members are all staff"
        )
    return roles - {EVERYONE} | {everyone_in(servers[0])}
