"""The append-only record of what was decided and done. It holds ids and no text."""

import hashlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import ColumnElement, Row

from bulkhead.gateway.db.handle import TenantTopic, now
from bulkhead.gateway.db.tables.audit import audit
from bulkhead.gateway.db.tables.tenant import compartments
from bulkhead.routing.decisions import Reason
from bulkhead.routing.ids import CompartmentId
from bulkhead.routing.places import Place, Space

OPERATOR = "operator"
SYSTEM = "system"

_actor = ContextVar("actor", default=SYSTEM)


@contextmanager
def acting_as(actor: str) -> Iterator[None]:
    """Put what is recorded meanwhile down to an account or the operator, however deep it is."""
    token = _actor.set(actor)
    try:
        yield
    finally:
        _actor.reset(token)


class AuditKind(StrEnum):
    ROUTING = "routing"
    ADMIN = "admin"
    PERMISSION = "permission"
    SECRET = "secret"
    EXPORT = "export"
    ERASURE = "erasure"


@dataclass(frozen=True, slots=True, kw_only=True)
class AuditEntry:
    id: int
    at: datetime
    kind: AuditKind
    action: str
    """For routing, the `Reason`."""
    actor: str
    space: Space | None
    place: Place | None
    compartment: CompartmentId | None
    personal: bool
    trace: str | None
    details: Mapping[str, Any]


@dataclass(frozen=True, slots=True, kw_only=True)
class Reader:
    """Whose part of the record is read. With nothing set it is the operator's, which is all."""

    account: str | None = None
    """Everybody sees what they did themselves."""
    tenant_admin: bool = False
    admin_of: Space | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class AuditFilter:
    kind: AuditKind | None = None
    action: str | None = None
    refusals: bool = False
    actor: str | None = None
    place: Place | None = None
    compartment: CompartmentId | None = None
    trace: str | None = None
    since: datetime | None = None
    until: datetime | None = None


class Audit(TenantTopic):
    def record(
        self,
        kind: AuditKind,
        action: str,
        *,
        place: Place | None = None,
        space: Space | None = None,
        compartment: CompartmentId | None = None,
        personal: bool | None = None,
        trace: str | None = None,
        actor: str | None = None,
        **details: Any,
    ) -> None:
        """`details` are ids, counts, and names that the operator gave, such as a tool's. Never a
        text, or the name of a person or a compartment: nothing here can be erased.

        An entry about a compartment takes its space and `personal` from it, unless they are given.
        """
        compartment = compartment or self._db.compartment_id
        space = space or (place.space if place else None)
        must_ask = compartment and (space is None or personal is None)
        if must_ask and (about := self._db.find(compartments, id=compartment).first()):
            space, personal = space or Space.parse(about.made_in), bool(about.owner_id)
        self._db.insert(
            audit,
            at=now(),
            kind=kind,
            action=action,
            actor=actor or _actor.get(),
            space=space and str(space),
            place=place and str(place),
            compartment_id=compartment,
            personal=bool(personal),
            trace=trace,
            details={name: value for name, value in details.items() if value is not None},
        )

    def latest(
        self, reader: Reader, wanted: AuditFilter, limit: int, *, before: int | None = None
    ) -> list[AuditEntry]:
        """Newest first. For the next page, pass the last one's id as `before`."""
        query = self._db.select(audit).where(*_visible_to(reader), *_matching(wanted))
        if before is not None:
            query = query.where(audit.c.id < before)
        return [_entry(row) for row in self._db.run(query.order_by(audit.c.id.desc()).limit(limit))]

    def earliest(
        self, reader: Reader, wanted: AuditFilter, limit: int, *, after: int = 0
    ) -> list[AuditEntry]:
        query = self._db.select(audit).where(*_visible_to(reader), *_matching(wanted))
        query = query.where(audit.c.id > after).order_by(audit.c.id).limit(limit)
        return [_entry(row) for row in self._db.run(query)]

    def digest(self, name: str) -> str:
        """Stands for a name that is not kept. It tells only whether a given name was that one."""
        return hashlib.sha256(f"{self._db.tenant_id}/{name}".encode()).hexdigest()[:16]

    def digests_of(self, kind: AuditKind, removal: str) -> set[str]:
        removals = self._db.find(audit, kind=kind, action=removal)
        return {digest for row in removals for digest in row.details.get("digests", [])}

    def places_of_the_erased(self) -> set[Place]:
        """Those that a compartment had when it was erased."""
        erasures = self._db.find(audit, kind=AuditKind.ERASURE, action="compartment.erase")
        return {Place.parse(place) for row in erasures for place in row.details.get("places", [])}


def _visible_to(reader: Reader) -> list[ColumnElement[bool]]:
    if reader.account is None:
        return []
    own = audit.c.actor == reader.account
    # That somebody used their DM is an admin's business. Which tools and secrets they used is not.
    impersonal = ~audit.c.personal | audit.c.kind.not_in([AuditKind.PERMISSION, AuditKind.SECRET])
    if reader.tenant_admin:
        return [own | impersonal]
    if reader.admin_of:
        return [own | (impersonal & (audit.c.space == str(reader.admin_of)))]
    return [own]


def _matching(wanted: AuditFilter) -> list[ColumnElement[bool]]:
    equal = {
        audit.c.kind: wanted.kind,
        audit.c.action: wanted.action,
        audit.c.actor: wanted.actor,
        audit.c.compartment_id: wanted.compartment,
        audit.c.trace: wanted.trace,
    }
    conditions = [column == value for column, value in equal.items() if value]
    if wanted.refusals:
        refusals = [reason for reason in Reason if reason is not Reason.BOUND]
        conditions += [audit.c.kind == AuditKind.ROUTING, audit.c.action.in_(refusals)]
    if wanted.place:
        under = audit.c.place.startswith(f"{wanted.place}/", autoescape=True)
        conditions.append((audit.c.place == str(wanted.place)) | under)
    if wanted.since:
        conditions.append(audit.c.at >= wanted.since)
    if wanted.until:
        conditions.append(audit.c.at < wanted.until)
    return conditions


def _entry(row: Row[Any]) -> AuditEntry:
    return AuditEntry(
        id=row.id,
        at=row.at,
        kind=AuditKind(row.kind),
        action=row.action,
        actor=row.actor,
        space=row.space and Space.parse(row.space),
        place=row.place and Place.parse(row.place),
        compartment=row.compartment_id,
        personal=row.personal,
        trace=row.trace,
        details=row.details,
    )
