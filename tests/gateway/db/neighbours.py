"""A row in every table for each of three compartments, made from the declarations alone."""

from dataclasses import dataclass

from sqlalchemy import JSON, Boolean, Integer, LargeBinary

from bulkhead.gateway.db.handle import Handle, now
from bulkhead.gateway.db.tables import Wall
from bulkhead.gateway.db.tables.columns import Instant
from bulkhead.gateway.operations.tables import every_table

WALLED = [table for table in every_table() if table.info["wall"] is not Wall.SYSTEM]


@dataclass(frozen=True)
class Owner:
    """All its texts are its name and all its numbers its number, so its references all hold."""

    tenant: str
    name: str
    number: int

    def handle(self, tx):
        return Handle(tx._connection, self.tenant, self.name)

    def row(self, table):
        return {column.name: self.value(column) for column in table.c}

    def value(self, column):
        if column.name == "tenant_id" or str(column) == "tenants.id":
            return self.tenant
        kinds = {Integer: self.number, Boolean: True, JSON: [], LargeBinary: b"", Instant: now()}
        return next((v for kind, v in kinds.items() if isinstance(column.type, kind)), self.name)


US, NEXT_DOOR, STRANGER = Owner("t1", "us", 1), Owner("t1", "next", 2), Owner("t2", "far", 3)


def fill(database):
    with database.transaction() as tx:
        for table in every_table():
            for owner in (US, NEXT_DOOR, STRANGER):
                owner.handle(tx).insert_if_new(table, **owner.row(table))


def owners_of(table, rows):
    column = "compartment_id" if table.info["wall"] is Wall.COMPARTMENT else "tenant_id"
    return sorted(getattr(row, column) for row in rows)


def ours(table):
    """What `owners_of` gives for the rows that `US` may see."""
    return [US.name] if table.info["wall"] is Wall.COMPARTMENT else [US.tenant] * 2


def outsiders(table):
    return [NEXT_DOOR, STRANGER] if table.info["wall"] is Wall.COMPARTMENT else [STRANGER]
