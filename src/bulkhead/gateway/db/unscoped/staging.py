"""Works a large change of set-up out with no lock held, and then commits it in one short write.

On SQLite, the work runs on a snapshot. Each table that it writes is first copied to a temporary
table of the same name, which hides the real one. Its statements are noted, and run again for real
if the set-up is still as it was. PostgreSQL locks rows, so there it is a plain transaction.
"""

import re
import sqlite3
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from sqlalchemy import Connection, event, func

from bulkhead.gateway.db.errors import StoreUnavailable
from bulkhead.gateway.db.queries.audit import AuditKind
from bulkhead.gateway.db.tables.audit import audit
from bulkhead.gateway.db.tables.tenant import bindings, compartments
from bulkhead.gateway.db.unscoped.database import Database
from bulkhead.gateway.db.unscoped.sqlite import Sqlite
from bulkhead.gateway.db.unscoped.transaction import Transaction

T = TypeVar("T")

_TRIES = 3
_CHANGES = (AuditKind.ADMIN, AuditKind.EXPORT, AuditKind.ERASURE)
_FOREIGN_KEY = re.compile(r",\s*CONSTRAINT \w+ FOREIGN KEY ?\(.*?\) REFERENCES .*?\)[A-Z ]*")
_WRITTEN = re.compile(r'\s*(?:INSERT INTO|UPDATE|DELETE FROM) "?(\w+)')


class _RolledBack(Exception):
    pass


def change_set_up(db: Database, tenant: str, work: Callable[[Transaction], T], *, keep: bool) -> T:
    """All or nothing, and nothing unless `keep`. `work` may be called several times.

    It must use no id that the database numbers, and does not see its own audit entries.
    """
    if isinstance(db.backend, Sqlite) and db.backend.path.is_file():
        for _ in range(_TRIES):
            with db.transaction(read_only=True) as tx:
                before, stage = _set_up_of(tx, tenant), _Stage(tx.connection)
                result = stage.run(lambda: work(tx))
            if not keep or _commit(db, tenant, before, stage.statements):
                return result
    with suppress(_RolledBack), db.transaction() as tx:
        result = work(tx)
        if not keep:
            raise _RolledBack
    return result


def _commit(db: Database, tenant: str, before: set[Any], statements: list[tuple[str, Any]]) -> bool:
    try:
        with db.transaction() as tx:
            if not before <= _set_up_of(tx, tenant):
                return False
            driver = _driver(tx.connection)
            for statement, parameters in statements:
                driver.execute(statement, parameters).fetchall()
    except sqlite3.IntegrityError:
        return False
    except sqlite3.OperationalError as error:
        raise StoreUnavailable(str(error)) from error
    return True


def _set_up_of(tx: Transaction, name: str) -> set[Any]:
    """Facts that must still hold. A first use only adds to them, so it forces no second try."""
    tenant = tx.tenants.named(name)
    if tenant is None:
        return set()  # If it is made meanwhile, its name is refused as taken.
    db = tx.handle(tenant.id)
    changes = db.select(audit, func.count()).where(
        audit.c.kind.in_(_CHANGES), audit.c.action != "compartment.create"
    )
    # Who reads a place is observed, and so is not in the audit record.
    places = db.select(bindings, *bindings.c["place", "audience", "private"])
    audiences = db.select(compartments, *compartments.c["id", "audience"])
    counted = db.select(bindings, func.count(), bindings.c.tenant_id)
    return {tuple(row) for query in (changes, places, audiences, counted) for row in db.run(query)}


class _Stage:
    def __init__(self, connection: Connection) -> None:
        self.statements: list[tuple[str, Any]] = []
        self._connection, self._driver = connection, _driver(connection)
        self._hidden: set[str] = set()

    def run(self, work: Callable[[], T]) -> T:
        event.listen(self._connection, "before_cursor_execute", self._note, retval=True)
        try:
            return work()
        finally:
            self._driver.rollback()  # The temporary tables go with it.

    def _note(
        self,
        _connection: Any,
        _cursor: Any,
        statement: str,
        parameters: Any,
        _context: Any,
        many: bool,
    ) -> tuple[str, Any]:
        if written := _WRITTEN.match(statement):
            rows = parameters if many and isinstance(parameters, list) else [parameters]
            self.statements += [(statement, row) for row in rows]
            if written[1] == audit.name:
                return "SELECT 1", ()
            if written[1] not in self._hidden:
                self._hide(written[1])
        return statement, parameters

    def _hide(self, table: str) -> None:
        """The copy has no foreign keys, which could refer only to other copies."""
        self._hidden.add(table)
        schema = "SELECT sql FROM main.sqlite_master WHERE tbl_name = ? AND type = ? AND sql > ''"
        (definition,) = self._driver.execute(schema, (table, "table")).fetchone()
        definition = _FOREIGN_KEY.sub("", definition)
        self._driver.execute(definition.replace("CREATE TABLE", "CREATE TEMP TABLE", 1))
        self._driver.execute(f"INSERT INTO temp.{table} SELECT * FROM main.{table}")
        for (index,) in self._driver.execute(schema, (table, "index")).fetchall():
            self._driver.execute(index)


def _driver(connection: Connection) -> sqlite3.Connection:
    driver = connection.connection.driver_connection
    assert isinstance(driver, sqlite3.Connection)
    return driver
