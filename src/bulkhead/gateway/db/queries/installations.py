"""Workspaces' tokens, as they are stored: sealed."""

import hashlib
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import ColumnElement, Row

from bulkhead.gateway.db.handle import SystemTopic, now
from bulkhead.gateway.db.tables.installations import install_states, installations
from bulkhead.gateway.db.tables.system import spaces, tenants
from bulkhead.routing.places import Space

STATES_KEPT = 10_000
"""Anybody can begin an installation, so the oldest make way."""


@dataclass(frozen=True, slots=True)
class SealedInstallation:
    space: Space
    key_id: str
    sealed: bytes
    installed_at: datetime
    organisation: Space | None = None

    @property
    def is_workspace(self) -> bool:
        """The other kind only holds the token of a Grid organisation's workspaces."""
        return self.space != self.organisation


class Installations(SystemTopic):
    def of(self, space: Space) -> SealedInstallation | None:
        query = self._db.select(installations).where(installations.c.space == str(space))
        row = self._db.run(query).first()
        return _installation(row) if row else None

    def all(self) -> list[SealedInstallation]:
        """The oldest first."""
        query = self._db.select(installations).order_by(installations.c.installed_at)
        return [_installation(row) for row in self._db.run(query)]

    def in_organisation(self, organisation: Space) -> list[SealedInstallation]:
        """Its workspaces."""
        rows = self._db.find(installations, organisation=str(organisation))
        return [each for each in map(_installation, rows) if each.is_workspace]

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
            organisation=new.organisation and str(new.organisation),
            renewing_until=None,
        )

    def reseal(self, old: SealedInstallation, key_id: str, sealed: bytes) -> None:
        """A token that was renewed meanwhile is left alone."""
        same = {"space": str(old.space), "sealed": old.sealed}
        self._db.change(installations, same, key_id=key_id, sealed=sealed)

    def claim_renewal(self, space: Space, installed_at: datetime, lasting: timedelta) -> bool:
        until = installations.c.renewing_until
        unclaimed = self._db.update(installations).where(
            *_unless_replaced(space, installed_at), until.is_(None) | (until <= now())
        )
        return self._db.run(unclaimed.values(renewing_until=now() + lasting)).rowcount > 0

    def renew(self, new: SealedInstallation) -> None:
        same = self._db.update(installations).where(*_unless_replaced(new.space, new.installed_at))
        self._db.run(same.values(key_id=new.key_id, sealed=new.sealed, renewing_until=None))

    def remove(self, space: Space, installed_at: datetime) -> None:
        self._db.run(self._db.delete(installations).where(*_unless_replaced(space, installed_at)))

    def keep_state(self, state: str, lasting: timedelta) -> None:
        expires_at = install_states.c.expires_at
        newest = self._db.select(install_states, expires_at).order_by(expires_at.desc())
        too_old = self._db.run(newest.offset(STATES_KEPT - 1).limit(1)).scalar() or now()
        self._db.run(self._db.delete(install_states).where(expires_at <= max(too_old, now())))
        self._db.insert(install_states, digest=_digest(state), expires_at=now() + lasting)

    def take_state(self, state: str) -> bool:
        live = self._db.delete(install_states).where(
            install_states.c.digest == _digest(state), install_states.c.expires_at > now()
        )
        return self._db.run(live).rowcount > 0


def _digest(state: str) -> str:
    return hashlib.sha256(state.encode(errors="replace")).hexdigest()


def _unless_replaced(space: Space, installed_at: datetime) -> list[ColumnElement[bool]]:
    return [installations.c.space == str(space), installations.c.installed_at == installed_at]


def _installation(row: Row[Any]) -> SealedInstallation:
    organisation = Space.parse(row.organisation) if row.organisation else None
    space = Space.parse(row.space)
    return SealedInstallation(space, row.key_id, row.sealed, row.installed_at, organisation)
