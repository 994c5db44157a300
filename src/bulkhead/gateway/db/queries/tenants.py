"""Tenants, and the spaces enrolled in each."""

from typing import Any

from sqlalchemy import Row, bindparam

from bulkhead.gateway.db import walled
from bulkhead.gateway.db.handle import SystemTopic, new_id, now
from bulkhead.gateway.db.queries.audit import Audit, AuditKind
from bulkhead.gateway.db.tables.system import spaces, tenants
from bulkhead.routing.edits import Moment
from bulkhead.routing.ids import TenantId
from bulkhead.routing.places import Space
from bulkhead.routing.roles import Tenant

_OF_SPACE = walled.select(tenants).join(spaces).where(spaces.c.space == bindparam("space"))
_NEXT_EPOCH = (
    walled.update(tenants)
    .where(tenants.c.id == bindparam("tenant"))
    .values(last_epoch=tenants.c.last_epoch + 1)
    .returning(tenants.c.last_epoch)
)


class Tenants(SystemTopic):
    def of_space(self, space: Space) -> Tenant | None:
        row = self._db.run(_OF_SPACE, {"space": str(space)}).first()
        return _tenant(row) if row else None

    def named(self, name: str) -> Tenant | None:
        row = self._db.find(tenants, name=name).first()
        return _tenant(row) if row else None

    def all(self) -> list[Tenant]:
        query = self._db.select(tenants).order_by(tenants.c.name)
        return [_tenant(row) for row in self._db.run(query)]

    def create(self, name: str, admin_space: Space) -> Tenant:
        tenant = Tenant(id=TenantId(new_id()), name=name, admin_space=admin_space)
        self._db.insert(tenants, id=tenant.id, last_epoch=0, **_settings(tenant))
        self._audit(tenant.id).record(AuditKind.ADMIN, "tenant.create", space=admin_space)
        return tenant

    def save(self, tenant: Tenant) -> None:
        self._db.change(tenants, {"id": tenant.id}, **_settings(tenant))
        self._audit(tenant.id).record(
            AuditKind.ADMIN,
            "tenant.save",
            admin_space=str(tenant.admin_space),
            admins=sorted(tenant.admins),
            staff_roles=sorted(tenant.staff_roles),
        )

    def enrol(self, tenant: TenantId, space: Space) -> None:
        self._db.insert(spaces, space=str(space), tenant_id=tenant)
        self._audit(tenant).record(AuditKind.ADMIN, "space.enrol", space=space)

    def spaces(self, tenant: TenantId) -> list[Space]:
        query = self._db.select(spaces, spaces.c.space).where(spaces.c.tenant_id == tenant)
        return [Space.parse(space) for space in sorted(self._db.run(query).scalars())]

    def begin_edit(self, tenant: TenantId) -> Moment:
        """Call before reading what you will change: it holds off other edits until commit."""
        epoch = self._db.run(_NEXT_EPOCH, {"tenant": tenant}).scalar_one()
        return Moment(now(), epoch)

    def _audit(self, tenant: TenantId) -> Audit:
        return Audit(self._db.for_tenant(tenant))


def _settings(tenant: Tenant) -> dict[str, Any]:
    return {
        "name": tenant.name,
        "admin_space": str(tenant.admin_space),
        "admins": sorted(tenant.admins),
        "staff_roles": sorted(tenant.staff_roles),
        "models": list(tenant.models),
    }


def _tenant(row: Row[Any]) -> Tenant:
    return Tenant(
        id=row.id,
        name=row.name,
        admin_space=Space.parse(row.admin_space),
        admins=frozenset(row.admins),
        staff_roles=frozenset(row.staff_roles),
        models=tuple(row.models),
    )
