"""The one way to run a statement: as the system, as a tenant, or as a compartment."""

import secrets
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, Self

from sqlalchemy import (
    Column,
    ColumnElement,
    Connection,
    CursorResult,
    Delete,
    Executable,
    Select,
    Table,
    Update,
    func,
    literal,
    select,
)

from bulkhead.gateway.store import statements
from bulkhead.gateway.store.tables.declare import OWNER_COLUMNS
from bulkhead.routing.ids import CompartmentId, TenantId
from bulkhead.routing.places import Place
from bulkhead.routing.scope import Scope

ACTING_AS = "acting_as"


def new_id() -> str:
    return secrets.token_hex(8)


def now() -> datetime:
    return datetime.now(UTC)


@dataclass(frozen=True, slots=True)
class CompartmentKey:
    tenant: TenantId
    id: CompartmentId

    @classmethod
    def of(cls, scope: Scope) -> Self:
        return cls(scope.tenant, scope.compartment.id)


@dataclass(frozen=True, slots=True)
class Handle:
    """Builds statements that already carry their wall, so no query has to remember it."""

    connection: Connection
    tenant_id: TenantId | None = None
    compartment_id: CompartmentId | None = None

    def select(self, table: Table, *columns: Any) -> Select[Any]:
        query = select(*columns).select_from(table) if columns else statements.all_columns(table)
        return query.where(*self.own(table))

    def update(self, table: Table) -> Update:
        return table.update().where(*self.own(table))

    def delete(self, table: Table) -> Delete:
        return table.delete().where(*self.own(table))

    def insert(self, table: Table, **values: Any) -> CursorResult[Any]:
        return self.run(statements.inserting(table), values | self._owners(table))

    def insert_many(self, table: Table, rows: Sequence[Mapping[str, Any]]) -> None:
        if rows:
            self.run(statements.inserting(table), [{**row, **self._owners(table)} for row in rows])

    def insert_numbered(self, table: Table, **values: Any) -> int:
        """Returns the id that the database gave the row."""
        statement = statements.inserting_numbered(table)
        return int(self.run(statement, values | self._owners(table)).scalar_one())

    def insert_if_new(self, table: Table, **values: Any) -> bool:
        """False if a unique constraint says that it is already there."""
        statement = statements.inserting_if_new(self._dialect, table)
        return self.run(statement, values | self._owners(table)).first() is not None

    def upsert(self, table: Table, **values: Any) -> None:
        statement = statements.replacing(self._dialect, table, tuple(values))
        self.run(statement, values | self._owners(table))

    def add_to(self, table: Table, amounts: Mapping[str, int], **key: Any) -> None:
        """Raise a row's counters, which start at nothing."""
        statement = statements.adding(self._dialect, table, tuple(amounts))
        self.run(statement, {**amounts, **key, **self._owners(table)})

    def rename_place(self, column: Column[str], old: Place | str, new: Place | str) -> None:
        """Rewrite a channel, and whatever is under it, in a column of places, addresses or keys."""
        under = (column == str(old)) | column.startswith(f"{old}/", autoescape=True)
        renamed = literal(str(new)) + func.substr(column, len(str(old)) + 1)
        self.run(self.update(column.table).where(under).values({column: renamed}))

    def own(self, table: Table) -> list[ColumnElement[bool]]:
        """The wall as conditions. A join needs them for each further table."""
        return [statements.owned_by(table, *owner) for owner in self._owners(table).items()]

    def run(self, statement: Executable, parameters: Any = None) -> CursorResult[Any]:
        if self.tenant_id and self._dialect == "postgresql":
            self._tell_row_security()
        return self.connection.execute(statement, parameters)

    def _owners(self, table: Table) -> dict[str, str]:
        owners = {name: getattr(self, name) for name in OWNER_COLUMNS[table.info["wall"]]}
        if None in owners.values():
            raise PermissionError(f"{table.name} needs a {table.info['wall']} handle")
        return owners

    @property
    def _dialect(self) -> str:
        return self.connection.dialect.name

    def _tell_row_security(self) -> None:
        """The settings last until the transaction ends, or until another handle runs."""
        acting_as = (self.tenant_id, self.compartment_id or "")
        if self.connection.info.get(ACTING_AS) != acting_as:
            tenant = func.set_config("bulkhead.tenant", acting_as[0], True)
            compartment = func.set_config("bulkhead.compartment", acting_as[1], True)
            self.connection.execute(select(tenant, compartment))
            self.connection.info[ACTING_AS] = acting_as


@dataclass(frozen=True, slots=True)
class Topic:
    """The queries about one subject."""

    _db: Handle
