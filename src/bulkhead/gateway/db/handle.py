"""The one way to run a statement: as the system, as a tenant, or as a compartment."""

import secrets
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, Generic, Self, TypeVar

from sqlalchemy import (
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
    select,
)

from bulkhead.gateway.db import statements, wall_check, walled
from bulkhead.gateway.db.tables.declare import OWNER_COLUMNS, Wall
from bulkhead.routing.ids import CompartmentId, TenantId
from bulkhead.routing.scope import Scope

T = TypeVar("T")
H = TypeVar("H", bound="Handle")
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


class Handle:
    """Runs statements inside one wall. It gives out no connection, and cannot be re-pointed."""

    def __init__(
        self,
        connection: Connection,
        tenant_id: TenantId | None = None,
        compartment_id: CompartmentId | None = None,
    ) -> None:
        self._connection = connection
        self._tenant_id, self._compartment_id = tenant_id, compartment_id
        self._ids = {"tenant_id": tenant_id, "compartment_id": compartment_id}
        self._wall = {walled.PARAMETERS[name]: id for name, id in self._ids.items() if id}

    @property
    def tenant_id(self) -> TenantId | None:
        return self._tenant_id

    @property
    def compartment_id(self) -> CompartmentId | None:
        return self._compartment_id

    @property
    def dialect(self) -> str:
        return self._connection.dialect.name

    def select(self, table: Table, *columns: Any) -> Select[Any]:
        return walled.select(table, *columns, owners=self._owner_columns(table))

    def update(self, table: Table) -> Update:
        return walled.update(table, self._owner_columns(table))

    def delete(self, table: Table) -> Delete:
        return walled.delete(table, self._owner_columns(table))

    def find(self, table: Table, **equal: Any) -> CursorResult[Any]:
        """The rows that have these values. Here and in the next two, `None` matches no row."""
        statement = statements.finding(table, self._owner_columns(table), tuple(equal))
        return self.run(statement, _matched(equal))

    def change(self, table: Table, equal: Mapping[str, Any], **values: Any) -> None:
        statement = statements.changing(table, self._owner_columns(table), tuple(equal))
        self.run(statement, values | _matched(equal))

    def remove(self, table: Table, **equal: Any) -> bool:
        """False if there was no such row."""
        statement = statements.removing(table, self._owner_columns(table), tuple(equal))
        return self.run(statement, _matched(equal)).rowcount > 0

    def insert(self, table: Table, **values: Any) -> CursorResult[Any]:
        return self._execute(statements.inserting(table), values | self._owners(table))

    def insert_many(self, table: Table, rows: Sequence[Mapping[str, Any]]) -> None:
        if rows:
            owners = self._owners(table)
            self._execute(statements.inserting(table), [{**row, **owners} for row in rows])

    def insert_numbered(self, table: Table, **values: Any) -> int:
        """Returns the id that the database gave the row."""
        statement = statements.inserting_numbered(table)
        return int(self._execute(statement, values | self._owners(table)).scalar_one())

    def insert_if_new(self, table: Table, **values: Any) -> bool:
        """False if a unique constraint says that it is already there."""
        statement = statements.inserting_if_new(self.dialect, table)
        return self._execute(statement, values | self._owners(table)).first() is not None

    def upsert(self, table: Table, **values: Any) -> None:
        statement = statements.replacing(self.dialect, table, tuple(values))
        self._execute(statement, values | self._owners(table))

    def add_to(self, table: Table, amounts: Mapping[str, int], *keys: Mapping[str, Any]) -> None:
        """Raise the counters of each of these rows, which start at nothing."""
        statement, owners = (
            statements.adding(self.dialect, table, tuple(amounts)),
            self._owners(table),
        )
        self._execute(statement, [{**amounts, **key, **owners} for key in keys])

    def own(self, table: Table) -> Sequence[ColumnElement[bool]]:
        """The wall as conditions. A join needs them for each further table."""
        return walled.conditions(table, self._owner_columns(table))

    def run(
        self, statement: Executable, parameters: Parameters | list[Parameters] | None = None
    ) -> CursorResult[Any]:
        """A statement that needs an owner which this handle lacks raises `StatementError`."""
        return self._execute(statement, parameters)

    def _execute(
        self, statement: Executable, parameters: Parameters | list[Parameters] | None
    ) -> CursorResult[Any]:
        if self._wall and self.dialect == "postgresql":
            self._tell_row_security()
        if isinstance(parameters, list):
            return self._connection.execute(statement, [each | self._wall for each in parameters])
        return self._connection.execute(statement, (parameters or {}) | self._wall)

    def _owner_columns(self, table: Table) -> walled.Owners:
        columns = OWNER_COLUMNS[table.info["wall"]]
        if columns and not self._ids[columns[-1]]:
            raise PermissionError(f"{table.name} needs a {table.info['wall']} handle")
        return columns

    def _owners(self, table: Table) -> Parameters:
        return {name: self._ids[name] for name in self._owner_columns(table)}

    def _tell_row_security(self) -> None:
        """The settings last until the transaction ends, or until another handle runs."""
        acting_as = (self.tenant_id, self.compartment_id or "")
        if self._connection.info.get(ACTING_AS) != acting_as:
            owners = {"tenant": self.tenant_id, "compartment": self.compartment_id or ""}
            self._connection.execute(_SET_OWNERS, owners)
            self._connection.info[ACTING_AS] = acting_as


def _matched(equal: Mapping[str, Any]) -> Parameters:
    return {statements.MATCHED + column: value for column, value in equal.items()}


class TenantHandle(Handle):
    """Reaches one tenant's tables."""


class CompartmentHandle(TenantHandle):
    """Reaches one compartment's tables, and its tenant's."""


class SystemHandle(Handle):
    """Reaches the system's tables, and so the ids of every tenant. No feature gets one."""

    def for_tenant(self, tenant: TenantId) -> TenantHandle:
        return TenantHandle(self._connection, tenant)


class Confined(Handle):
    """What a feature gets. Of a system table it has only its own rows, and it runs no raw SQL."""

    def run(
        self, statement: Executable, parameters: Parameters | list[Parameters] | None = None
    ) -> CursorResult[Any]:
        self._require_walls(statement)
        return super().run(statement, parameters)

    def _require_walls(self, statement: Executable) -> None:
        tables = wall_check.tables_in(statement)
        if not tables:
            raise PermissionError("make the statement with the handle, or with `db.walled`")
        for table, walls in tables:
            if not walls.issuperset(self._owner_columns(table)):
                raise PermissionError(f"{table.name} has no wall: add the conditions from `own`")

    def _owner_columns(self, table: Table) -> walled.Owners:
        if table.info["wall"] is not Wall.SYSTEM:
            return super()._owner_columns(table)
        if "tenant_id" not in table.c:
            raise PermissionError(f"{table.name} is the system's")
        return tuple(name for name, id in self._ids.items() if id and name in table.c)


@dataclass(frozen=True, slots=True)
class Topic:
    """The queries about one subject. Each kind below says which handle they need."""

    _db: Handle


@dataclass(frozen=True, slots=True)
class SystemTopic(Topic):
    _db: SystemHandle


@dataclass(frozen=True, slots=True)
class TenantTopic(Topic):
    _db: TenantHandle


@dataclass(frozen=True, slots=True)
class CompartmentTopic(Topic):
    _db: CompartmentHandle


class topic(Generic[H, T]):
    """A handle's attribute that is made when it is asked for, as a transaction uses few."""

    def __init__(self, make: Callable[[H], T]) -> None:
        self._make = make

    def __get__(self, handle: H, owner: type) -> T:
        return self._make(handle)
