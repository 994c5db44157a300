"""Workspaces' tokens, as they are stored: sealed."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, Row

from bulkhead.gateway.store.handle import Topic
from bulkhead.gateway.store.tables.installations import installations
from bulkhead.gateway.store.tables.system import spaces, tenants
from bulkhead.routing.places import Space


@dataclass(frozen=True, slots=True)
class SealedInstallation:
    space: Space
    key_id: str
    sealed: bytes
    installed_at: datetime


class Installations(Topic):
    def of(self, space: Space) -> SealedInstallation | None:
        query = self._db.select(installations).where(installations.c.space == str(space))
        row = self._db.run(query).first()
        return _installation(row) if row else None

    def all(self) -> list[SealedInstallation]:
        """The oldest first."""
        query = self._db.select(installations).order_by(installations.c.installed_at)
        return [_installation(row) for row in self._db.run(query)]

    def tenant_names(self) -> dict[Space, str]:
        """Of those that are enrolled."""
        query = (
            self._db.select(installations, installations.c.space, tenants.c.name)
            .join(spaces, spaces.c.space == installations.c.space)
            .join(tenants, tenants.c.id == spaces.c.tenant_id)
        )
        return {Space.parse(row.space): row.name for row in self._db.run(query)}

    def put(self, new: SealedInstallation) -> None:
        self._db.upsert(
            installations,
            space=str(new.space),
            key_id=new.key_id,
            sealed=new.sealed,
            installed_at=new.installed_at,
        )

    def reseal(self, old: SealedInstallation, key_id: str, sealed: bytes) -> None:
        same = self._db.update(installations).where(*_unless_replaced(old.space, old.installed_at))
        self._db.run(same.values(key_id=key_id, sealed=sealed))

    def remove(self, space: Space, installed_at: datetime) -> None:
        self._db.run(self._db.delete(installations).where(*_unless_replaced(space, installed_at)))


def _unless_replaced(space: Space, installed_at: datetime) -> list[ColumnElement[bool]]:
    return [installations.c.space == str(space), installations.c.installed_at == installed_at]


def _installation(row: Row[Any]) -> SealedInstallation:
    return SealedInstallation(Space.parse(row.space), row.key_id, row.sealed, row.installed_at)
