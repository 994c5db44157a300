"""Reads compartments as the records of an archive."""

import json
from collections.abc import Collection, Iterator
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, Select, func

from bulkhead.gateway.db import records as core
from bulkhead.gateway.db.handle import CompartmentKey
from bulkhead.gateway.db.queries.transcript import Kind
from bulkhead.gateway.db.record_values import Record
from bulkhead.gateway.db.tables.compartment import messages, sessions
from bulkhead.gateway.db.tables.erasure import retention_periods
from bulkhead.gateway.db.tables.tenant import compartments, identities
from bulkhead.gateway.db.unscoped.snapshots import streamed
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.features.files.records import File
from bulkhead.gateway.features.files.tables import files
from bulkhead.gateway.operations.archives import records
from bulkhead.gateway.operations.archives.contents import (
    AUDIT,
    FILES,
    MESSAGES,
    SERIES,
    Series,
)
from bulkhead.routing.ids import TenantId

# Asides go when their turn ends.
_SPOKEN = messages.c.kind != Kind.ASIDE


class Unloader:
    """One compartment."""

    def __init__(self, tx: Transaction, key: CompartmentKey) -> None:
        self._db = tx.handle(key.tenant, key.id)
        self._id = key.id

    def counts(self) -> dict[str, int]:
        return {
            series.name: self._db.run(self._select(series, func.count())).scalar_one()
            for series in SERIES
        }

    def created_at(self) -> datetime:
        query = self._db.select(compartments, compartments.c.created_at)
        made: datetime = self._db.run(query.where(compartments.c.id == self._id)).scalar_one()
        return made

    def retention_days(self) -> int | None:
        query = self._db.select(retention_periods, retention_periods.c.days)
        return self._db.run(query.where(retention_periods.c.compartment_id == self._id)).scalar()

    def each(self, series: Series) -> Iterator[Record]:
        query = self._select(series, *_labelled(series)).order_by(*series.table.primary_key)
        for row in streamed(self._db, query):
            yield _record(series, row._asdict())

    def conversations(self) -> Iterator[tuple[str, core.Message]]:
        """Each message with its place, in the order in which a person would read them."""
        query = (
            self._select(MESSAGES, sessions.c.conversation, *_labelled(MESSAGES))
            .join(sessions)
            .where(*self._db.own(sessions))
            .order_by(sessions.c.conversation, sessions.c.epoch, messages.c.turn)
            .order_by(messages.c.kind != Kind.HEARD, messages.c.id)
        )
        for row in streamed(self._db, query):
            values = row._asdict()
            place, message = values.pop("conversation"), _record(MESSAGES, values)
            assert isinstance(message, core.Message)
            yield place, message

    def file_ids(self) -> list[str]:
        return list(self._db.run(self._select(FILES, files.c.id).order_by(files.c.id)).scalars())

    def file(self, file: str) -> File:
        """Its `path` is left for the archive to choose."""
        query = self._select(FILES, *_labelled(FILES)).where(files.c.id == file)
        return File(path="", **self._db.run(query).one()._asdict())

    def content(self, file: str) -> bytes:
        query = self._select(FILES, files.c.content).where(files.c.id == file)
        return bytes(self._db.run(query).scalar_one())

    def _select(self, series: Series, *columns: Any) -> Select[Any]:
        return self._db.select(series.table, *columns).where(*self._narrowing(series))

    def _narrowing(self, series: Series) -> list[ColumnElement[bool]]:
        if series is MESSAGES:
            return [_SPOKEN]
        if series is AUDIT:
            return [series.table.c.compartment_id == self._id]
        return []


def people(tx: Transaction, tenant: TenantId, ids: Collection[str]) -> Iterator[records.Person]:
    db = tx.handle(tenant)
    accounts = {row.person_id: row for row in db.run(db.select(identities)) if row.person_id in ids}
    for person in sorted(ids):
        known = accounts.get(person)
        yield (
            records.Person(id=person, space=known.space, user=known.user_id)
            if known
            else records.Person(id=person)
        )


def _labelled(series: Series) -> list[ColumnElement[Any]]:
    return [series.table.c[column].label(field) for field, column in series.columns.items()]


def _record(series: Series, values: dict[str, Any]) -> Record:
    if series is MESSAGES:
        values["details"] = _details(values["details"] or {})
    return series.record.model_validate(values)


def _details(stored: dict[str, Any]) -> dict[str, Any]:
    # A JSON column can hold half of a surrogate pair, which UTF-8 cannot.
    details: dict[str, Any] = json.loads(
        json.dumps(stored, ensure_ascii=False).encode(errors="replace")
    )
    details.pop("files", None)  # It only tells a turn what to wait for.
    for attachment in details.get("attachments", ()):
        if attachment.pop("handle", None) is not None:  # A download link can be a credential.
            attachment["problem"] = "it was never downloaded"
    return details
