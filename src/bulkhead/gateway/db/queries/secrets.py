"""A compartment's secrets, as they are stored: sealed."""

from dataclasses import asdict, dataclass, field
from datetime import datetime
from typing import Any

from sqlalchemy import bindparam

from bulkhead.gateway.db import walled
from bulkhead.gateway.db.handle import CompartmentTopic, new_id, now
from bulkhead.gateway.db.queries.audit import Audit, AuditKind
from bulkhead.gateway.db.tables.tools import secrets


@dataclass(frozen=True, slots=True, kw_only=True)
class SealedSecret:
    name: str
    key_id: str
    sealed: bytes
    set_by: str
    stamp: str = field(default_factory=new_id)
    """Changes with the value, and so names a credential without saying anything of it."""
    set_at: datetime = field(default_factory=now)
    expires_at: datetime | None = None


_LIVE = (
    walled.select(secrets, *(secrets.c[name] for name in SealedSecret.__dataclass_fields__))
    .where(secrets.c.expires_at.is_(None) | (secrets.c.expires_at > bindparam("now")))
    .order_by(secrets.c.name)
)


class Secrets(CompartmentTopic):
    @property
    def owner(self) -> str:
        """What a sealed value is bound to."""
        return f"{self._db.tenant_id}/{self._db.compartment_id}"

    def all(self) -> list[SealedSecret]:
        return [SealedSecret(**row._asdict()) for row in self._db.run(_LIVE, {"now": now()})]

    def put(self, secret: SealedSecret) -> None:
        self._db.run(self._db.delete(secrets).where(secrets.c.expires_at <= now()))
        self._db.upsert(secrets, **asdict(secret))
        self._audit("secret.set", secret.name)

    def note_use(self, name: str, *, by: str, trace: str) -> None:
        """`by` is the tool or model that it was sent for."""
        self._audit("secret.use", name, trace=trace, by=by)

    def reseal(self, old: SealedSecret, key_id: str, sealed: bytes) -> None:
        """A value that was replaced meanwhile is left alone."""
        same = self._db.update(secrets).where(
            secrets.c.name == old.name, secrets.c.stamp == old.stamp
        )
        self._db.run(same.values(key_id=key_id, sealed=sealed))

    def remove(self, name: str) -> bool:
        removed = self._db.remove(secrets, name=name)
        if removed:
            self._audit("secret.remove", name)
        return removed

    def remove_under(self, prefix: str) -> None:
        under = secrets.c.name.startswith(prefix, autoescape=True)
        if self._db.run(self._db.delete(secrets).where(under)).rowcount:
            self._audit("secret.remove", prefix)

    def _audit(self, action: str, name: str, **more: Any) -> None:
        # Past its kind and its server, the name of a sign-in's record is the OAuth library's key.
        shown = "/".join(name.split("/")[:2])
        Audit(self._db).record(AuditKind.SECRET, action, secret=shown, **more)
