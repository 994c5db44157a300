"""What is particular to PostgreSQL: the runtime role, and locks."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from sqlalchemy import URL, Connection, Engine, NullPool, create_engine, event, func, select, text
from sqlalchemy.exc import DBAPIError, IntegrityError, OperationalError, ProgrammingError

from bulkhead.gateway.db.errors import AlreadyServed, plain_errors
from bulkhead.gateway.db.tables import Wall, metadata
from bulkhead.gateway.db.unscoped.migrate import migrate

RUNTIME_ROLE = "bulkhead_runtime"
JOBS_CLIENT = "bulkhead-jobs"
SERVER_LOCK = 8470_002
_MIGRATION_LOCK = 8470_001
_CONNECT = {"connect_timeout": 5, "tcp_user_timeout": 15_000}


class Postgres:
    writers = 6
    readers = 4

    def __init__(self, url: URL) -> None:
        self._url = url
        self._owner = create_engine(url, poolclass=NullPool, connect_args=_CONNECT)
        self.engine = create_engine(
            url,
            pool_size=self.writers + self.readers,
            pool_pre_ping=True,
            connect_args=_CONNECT,
            hide_parameters=True,
        )

    @property
    def owner(self) -> Engine:
        return self._owner

    def __str__(self) -> str:
        return f"PostgreSQL database {self._url.database} on {self._url.host or 'a local socket'}"

    def prepare(self) -> None:
        def bring_up_to_date(connection: Connection) -> None:
            migrate(connection)
            if _provide_runtime_role(connection):
                event.listen(self.engine, "connect", _assume_runtime_role)

        self.change_schema(bring_up_to_date)

    def begin(self, connection: Connection, *, read_only: bool) -> None:
        """Nothing to do: writers lock the rows that they depend on."""

    def scrub(self) -> None:
        """Nothing to do: old rows go when the server vacuums, and its logs are the operator's."""

    @contextmanager
    def server_lock(self) -> Iterator[None]:
        """For a command that must be alone. `serve` holds it through `ServerLock`."""
        connection = self._owner.connect().execution_options(isolation_level="AUTOCOMMIT")
        try:
            is_free = connection.scalar(select(func.pg_try_advisory_lock(SERVER_LOCK)))
            if not is_free or connection.scalar(text(_HAS_WORKERS), {"name": JOBS_CLIENT}):
                raise AlreadyServed(f"a `bulkhead serve` or `worker` is already using the {self}")
            yield
        finally:
            with suppress(OperationalError):  # The database may have restarted since.
                connection.close()

    def change_schema(self, change: Callable[[Connection], None]) -> None:
        """As the owner, and as the only process that does so. Raises `StoreUnavailable`."""
        with plain_errors(DBAPIError), self._owner.begin() as connection:
            connection.execute(select(func.pg_advisory_xact_lock(_MIGRATION_LOCK)))
            change(connection)

    def connection_settings(self) -> dict[str, Any]:
        """For a psycopg connection of one's own. Use `SET` on it: poolers refuse `options`."""
        _, settings = self.engine.dialect.create_connect_args(self._url)
        return {name: value for name, value in settings.items() if name != "context"} | _CONNECT

    def end_stalled_transactions(self, seconds: float) -> None:
        """Or a frozen process would keep its locks from the one that takes over."""

        def limit(connection: Any, _record: object) -> None:
            connection.execute(f"SET idle_in_transaction_session_timeout = '{seconds}s'")
            connection.commit()

        event.listen(self.engine, "connect", limit)
        self.engine.dispose()

    def weaknesses(self) -> list[str]:
        """Each way in which row-level security would not bind the runtime, and how to mend it."""
        walled = [t.name for t in metadata.tables.values() if t.info["wall"] is not Wall.SYSTEM]
        with self.engine.connect() as connection:
            role, bypasses = connection.execute(text(_CURRENT_ROLE)).one()
            tables = connection.execute(text(_TABLE_SECURITY), {"names": walled}).all()
            edits_audit = connection.scalar(text(_EDITS_AUDIT))
        found = []
        if bypasses:
            found.append(
                f"role {role} bypasses row-level security: "
                f"run ALTER ROLE {role} NOSUPERUSER NOBYPASSRLS"
            )
        if any(table.owned for table in tables):
            found.append(
                f"role {role} owns the tables, so it could switch their policies off: as a "
                f"superuser run CREATE ROLE {RUNTIME_ROLE}; GRANT {RUNTIME_ROLE} TO {role}"
            )
        elif edits_audit and not bypasses:
            found.append(
                f"role {role} can change the audit record: "
                f"run REVOKE UPDATE, DELETE, TRUNCATE ON audit FROM {role}"
            )
        if open_tables := [table.name for table in tables if not table.guarded]:
            found.append(
                "the policy `wall` is missing, not forced or not alone on "
                f"{', '.join(open_tables)}: put it back as docs/how-to/postgresql.md shows"
            )
        return found


_HAS_WORKERS = """
    SELECT count(*) FROM pg_stat_activity
    WHERE datname = current_database() AND application_name = :name
"""
_CURRENT_ROLE = """
    SELECT rolname, rolsuper OR rolbypassrls FROM pg_roles WHERE rolname = current_user
"""
_EDITS_AUDIT = "SELECT has_table_privilege('audit', 'UPDATE, DELETE, TRUNCATE')"
_TABLE_SECURITY = """
    SELECT relname AS name,
           pg_has_role(relowner, 'USAGE') AS owned,
           relrowsecurity AND relforcerowsecurity
               -- A row passes if any one permissive policy lets it, so a second opens the wall.
               AND ARRAY(SELECT polname::text FROM pg_policy
                         WHERE polrelid = pg_class.oid AND polpermissive) = '{wall}' AS guarded
    FROM pg_class WHERE relname = ANY(:names) AND pg_table_is_visible(oid)
"""


def _provide_runtime_role(connection: Connection) -> bool:
    """Give the runtime a role that owns nothing. False if this login may not make or use one."""
    for statement in (f"CREATE ROLE {RUNTIME_ROLE}", f"GRANT {RUNTIME_ROLE} TO SESSION_USER"):
        # Either may be done already, or be beyond this login's rights.
        with suppress(ProgrammingError, IntegrityError), connection.begin_nested():
            connection.execute(text(statement))
    usable = text("SELECT pg_has_role(oid, 'MEMBER') FROM pg_roles WHERE rolname = :role")
    if not connection.scalar(usable, {"role": RUNTIME_ROLE}):
        return False
    schema = connection.scalar(text("SELECT quote_ident(current_schema())"))
    changeable = [t.name for t in metadata.tables.values() if not t.info.get("append_only")]
    for grant in (
        f"USAGE ON SCHEMA {schema}",
        f"USAGE ON ALL SEQUENCES IN SCHEMA {schema}",
        f"SELECT, INSERT ON {', '.join(metadata.tables)}",
        f"UPDATE, DELETE ON {', '.join(changeable)}",
    ):
        connection.execute(text(f"GRANT {grant} TO {RUNTIME_ROLE}"))
    return True


def _assume_runtime_role(connection: Any, _record: object) -> None:
    connection.execute(f"SET ROLE {RUNTIME_ROLE}")
    connection.commit()
