"""What a compartment holds, for a reader who is in none of its private places."""

from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, Select, Table, func

from bulkhead.gateway.db.stores import CompartmentStore


@dataclass(frozen=True, slots=True)
class Tally:
    shown: int
    private: int
    """How many came from a private channel or thread."""

    @property
    def total(self) -> int:
        return self.shown + self.private


def tally(store: CompartmentStore, table: Table, *conditions: ColumnElement[bool]) -> Tally:
    counts = func.count().label("total"), func.count(table.c.private_to).label("private")
    row = store.run(store.select(table, *counts).where(*conditions)).one()
    return Tally(row.total - row.private, row.private)


def newest_shown(store: CompartmentStore, table: Table, page: range, *columns: Any) -> Select[Any]:
    query = store.select(table, *columns).where(table.c.private_to.is_(None))
    return query.order_by(table.c.made_at.desc(), table.c.id).offset(page.start).limit(len(page))
