"""Templates for new compartments, each as the fields that a tenant file would give it."""

from collections.abc import Mapping
from typing import Any

from bulkhead.gateway.db.handle import TenantTopic
from bulkhead.gateway.db.queries.audit import Audit, AuditKind
from bulkhead.gateway.db.tables.tenant import bindings, templates
from bulkhead.routing.bindings import State
from bulkhead.routing.places import Place

Fields = Mapping[str, Any]


class Templates(TenantTopic):
    def all(self) -> dict[str, Fields]:
        rows = self._db.run(self._db.select(templates).order_by(templates.c.name))
        return {row.name: row.fields for row in rows}

    def named(self, name: str) -> Fields | None:
        row = self._db.find(templates, name=name).first()
        return row.fields if row else None

    def named_by(self, name: str) -> list[Place]:
        """The places whose open bindings name it."""
        rows = self._db.find(bindings, template=name)
        return [Place.parse(row.place) for row in rows if row.state != State.CLOSED]

    def save(self, name: str, fields: Fields) -> None:
        self._db.upsert(templates, name=name, fields=dict(fields))
        Audit(self._db).record(AuditKind.ADMIN, "template.save", template=name)

    def remove(self, name: str) -> None:
        self._db.remove(templates, name=name)
        Audit(self._db).record(AuditKind.ADMIN, "template.remove", template=name)
