"""The counters behind serial ids, which all tenants share."""

from sqlalchemy import ColumnElement, Connection, Table, cast, func, select, text


def reserve(connection: Connection, table: Table, count: int) -> list[int]:
    """Rising ids that are above every earlier one, and below every later one."""
    if connection.dialect.name == "postgresql":
        ids = select(func.nextval(_sequence(table))).select_from(func.generate_series(1, count))
        return sorted(connection.scalars(ids))
    last = last_given(connection, table)
    set_last_given(connection, table, last + count)
    return list(range(last + 1, last + count + 1))


def last_given(connection: Connection, table: Table) -> int:
    """On SQLite, 0 for a table whose counter is only its highest id."""
    if connection.dialect.name == "postgresql":
        return connection.scalar(select(func.pg_sequence_last_value(_sequence(table)))) or 0
    query = text("SELECT seq FROM sqlite_sequence WHERE name = :name")
    return connection.scalar(query, {"name": table.name}) or 0


def set_last_given(connection: Connection, table: Table, last: int) -> None:
    """On PostgreSQL it takes the tables' owner."""
    if connection.dialect.name == "postgresql":
        connection.execute(select(func.setval(_sequence(table), last)))
        return
    values = {"name": table.name, "last": last}
    connection.execute(text("DELETE FROM sqlite_sequence WHERE name = :name"), values)
    connection.execute(text("INSERT INTO sqlite_sequence VALUES (:name, :last)"), values)


def _sequence(table: Table) -> ColumnElement[str]:
    from sqlalchemy.dialects.postgresql import REGCLASS  # SQLite is spared it.

    return cast(func.pg_get_serial_sequence(table.name, "id"), REGCLASS)
