"""The one way to run a statement: as the system, as a tenant, or as a compartment."""

import secrets
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, Generic, Self, TypeVar

from sqlalchemy import (
    Column,
    ColumnElement,
    Connection,
    CursorResult,
    Delete,
    Executable,
    Select,
    Table,
    Text,
    Update,
    bindparam,
    func,
    literal,
    select,
)

from bulkhead.gateway.db import statements, walled
from bulkhead.gateway.db.tables.declare import OWNER_COLUMNS
from bulkhead.routing.ids import CompartmentId, TenantId
from bulkhead.routing.places import Place
from bulkhead.routing.scope import Scope

T = TypeVar("T")
Parameters = dict[str, Any]

ACTING_AS = "acting_as"
_SET_OWNERS = select(
    func.set_config("bulkhead.tenant", bindparam("tenant", type_=Text), True),
    func.set_config("bulkhead.compartment", bindparam("compartment", type_=Text), True),
)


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
    """Runs statements inside one wall."""

    connection: Connection
    tenant_id: TenantId | None = None
    compartment_id: CompartmentId | None = None

    def select(self, table: Table, *columns: Any) -> Select[Any]:
        return walled.select(self._reachable(table), *columns)

    def update(self, table: Table) -> Update:
        return walled.update(self._reachable(table))

    def delete(self, table: Table) -> Delete:
        return walled.delete(self._reachable(table))

    def find(self, table: Table, **equal: Any) -> CursorResult[Any]:
        """The rows that have these values. Here and in the next two, `None` matches no row."""
        return self.run(statements.finding(table, tuple(equal)), _matched(equal))

    def change(self, table: Table, equal: Mapping[str, Any], **values: Any) -> None:
        self.run(statements.changing(table, tuple(equal)), values | _matched(equal))

    def remove(self, table: Table, **equal: Any) -> bool:
        """False if there was no such row."""
        return self.run(statements.removing(table, tuple(equal)), _matched(equal)).rowcount > 0

    def insert(self, table: Table, **values: Any) -> CursorResult[Any]:
        return self.run(statements.inserting(table), values | self._owners(table))

    def insert_many(self, table: Table, rows: Sequence[Mapping[str, Any]]) -> None:
        if rows:
            owners = self._owners(table)
            self.run(statements.inserting(table), [{**row, **owners} for row in rows])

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

    def add_to(self, table: Table, amounts: Mapping[str, int], *keys: Mapping[str, Any]) -> None:
        """Raise the counters of each of these rows, which start at nothing."""
        statement, owners = (
            statements.adding(self._dialect, table, tuple(amounts)),
            self._owners(table),
        )
        self.run(statement, [{**amounts, **key, **owners} for key in keys])

    def rename_place(self, column: Column[str], old: Place | str, new: Place | str) -> None:
        """Rewrite a channel, and whatever is under it, in a column of places, addresses or keys."""
        under = (column == str(old)) | column.startswith(f"{old}/", autoescape=True)
        renamed = literal(str(new)) + func.substr(column, len(str(old)) + 1)
        self.run(self.update(column.table).where(under).values({column: renamed}))

    def own(self, table: Table) -> Sequence[ColumnElement[bool]]:
        """The wall as conditions. A join needs them for each further table."""
        return walled.conditions(self._reachable(table))

    def run(
        self, statement: Executable, parameters: Parameters | list[Parameters] | None = None
    ) -> CursorResult[Any]:
        """A statement that needs an owner which this handle lacks raises `StatementError`."""
        if self.tenant_id and self._dialect == "postgresql":
            self._tell_row_security()
        wall = {
            parameter: owner
            for column, parameter in walled.PARAMETERS.items()
            if (owner := getattr(self, column))
        }
        if isinstance(parameters, list):
            return self.connection.execute(statement, [each | wall for each in parameters])
        return self.connection.execute(statement, (parameters or {}) | wall)

    def _reachable(self, table: Table) -> Table:
        self._owners(table)
        return table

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
            owners = {"tenant": self.tenant_id, "compartment": self.compartment_id or ""}
            self.connection.execute(_SET_OWNERS, owners)
            self.connection.info[ACTING_AS] = acting_as


def _matched(equal: Mapping[str, Any]) -> Parameters:
    return {statements.MATCHED + column: value for column, value in equal.items()}


@dataclass(frozen=True, slots=True)
class Topic:
    """The queries about one subject."""

    _db: Handle


class topic(Generic[T]):
    """A handle's attribute that is made when it is asked for, as a transaction uses few."""

    def __init__(self, make: Callable[[Handle], T]) -> None:
        self._make = make

    def __get__(self, handle: Handle, owner: type) -> T:
        return self._make(handle)
