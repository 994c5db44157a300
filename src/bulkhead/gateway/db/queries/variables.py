"""A compartment's plain settings for its tool servers."""

from dataclasses import dataclass
from datetime import datetime

from bulkhead.gateway.db import walled
from bulkhead.gateway.db.handle import CompartmentTopic, now
from bulkhead.gateway.db.queries.audit import Audit, AuditKind
from bulkhead.gateway.db.tables.tools import variables

_ALL = walled.select(variables).order_by(variables.c.name)


@dataclass(frozen=True, slots=True)
class Variable:
    value: str
    set_by: str
    set_at: datetime


class Variables(CompartmentTopic):
    def all(self) -> dict[str, Variable]:
        return {row.name: Variable(row.value, row.set_by, row.set_at) for row in self._db.run(_ALL)}

    def put(self, name: str, value: str, *, by: str) -> None:
        self._db.upsert(variables, name=name, value=value, set_by=by, set_at=now())
        Audit(self._db).record(AuditKind.SECRET, "variable.set", variable=name)

    def remove(self, name: str) -> bool:
        removed = self._db.remove(variables, name=name)
        if removed:
            Audit(self._db).record(AuditKind.SECRET, "variable.remove", variable=name)
        return removed
