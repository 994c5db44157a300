"""The console's sign-in links and sessions. Only their digests are stored."""

import hashlib
import secrets
from dataclasses import dataclass
from datetime import timedelta
from enum import StrEnum
from typing import Any

from sqlalchemy import ColumnElement, Row

from bulkhead.gateway.db.handle import SystemTopic, now
from bulkhead.gateway.db.tables.console import console_passes as passes
from bulkhead.routing.ids import TenantId, UserId
from bulkhead.routing.places import Space

LINK_MINUTES = 10
SESSION_HOURS = 8


class PassKind(StrEnum):
    LINK = "link"
    SESSION = "session"


_LIFETIMES = {
    PassKind.LINK: timedelta(minutes=LINK_MINUTES),
    PassKind.SESSION: timedelta(hours=SESSION_HOURS),
}


@dataclass(frozen=True, slots=True)
class Bearer:
    """Whom a pass was given to. It carries no rights: those are checked at each use."""

    tenant: TenantId
    space: Space | None = None
    user: UserId | None = None
    """Neither is set for the operator."""


class ConsoleTokens(SystemTopic):
    def issue(self, kind: PassKind, bearer: Bearer) -> str:
        self._db.run(self._db.delete(passes).where(passes.c.expires_at <= now()))
        token = secrets.token_hex(24)
        self._db.insert(
            passes,
            digest=_digest(token),
            kind=kind,
            tenant_id=bearer.tenant,
            space=bearer.space and str(bearer.space),
            user_id=bearer.user,
            expires_at=now() + _LIFETIMES[kind],
        )
        return token

    def bearer(self, kind: PassKind, token: str) -> Bearer | None:
        row = self._db.run(self._db.select(passes).where(*_valid(kind, token))).first()
        return _bearer(row) if row else None

    def spend(self, kind: PassKind, token: str) -> Bearer | None:
        """Of any number of callers, one gets the bearer."""
        spending = self._db.delete(passes).where(*_valid(kind, token)).returning(passes)
        row = self._db.run(spending).first()
        return _bearer(row) if row else None

    def revoke_all(self, tenant: TenantId) -> int:
        valid = (passes.c.tenant_id == tenant, passes.c.expires_at > now())
        return self._db.run(self._db.delete(passes).where(*valid)).rowcount


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def _valid(kind: PassKind, token: str) -> list[ColumnElement[bool]]:
    return [passes.c.digest == _digest(token), passes.c.kind == kind, passes.c.expires_at > now()]


def _bearer(row: Row[Any]) -> Bearer:
    return Bearer(row.tenant_id, row.space and Space.parse(row.space), row.user_id)
