"""Finds today's names for the ids in an entry's details.

A tenant's table offers one with `info={"names_in_audit": DETAIL}` on the column that holds it.
"""

from collections.abc import Collection, Mapping
from typing import Any

from bulkhead.gateway.db.handle import TenantTopic
from bulkhead.gateway.db.tables.declare import metadata


class DetailNames(TenantTopic):
    def of(self, details: Collection[Mapping[str, Any]]) -> dict[str, dict[str, str]]:
        """By detail, and then by id."""
        offered = {
            column.info["names_in_audit"]: column
            for table in metadata.tables.values()
            for column in table.columns
            if "names_in_audit" in column.info
        }
        names = {}
        for detail, column in offered.items():
            if ids := {each[detail] for each in details if detail in each}:
                key = column.table.c.id
                query = self._db.select(column.table, key, column.label("name")).where(key.in_(ids))
                names[detail] = {row.id: row.name for row in self._db.run(query)}
        return names
