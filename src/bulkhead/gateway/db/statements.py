"""The plainest statements, of which each table needs a few. Each is built once."""

from collections.abc import Iterable
from functools import cache
from typing import TYPE_CHECKING, Any

from sqlalchemy import ColumnElement, Delete, Insert, Select, Table, Update, bindparam
from sqlalchemy.dialects import sqlite

from bulkhead.gateway.db import walled

if TYPE_CHECKING:
    from sqlalchemy.dialects import postgresql

MATCHED = "where_"
"""Starts the name of the parameter that a column must equal. A column's own name would set it."""


@cache
def finding(table: Table, owners: walled.Owners, columns: tuple[str, ...]) -> Select[Any]:
    return walled.select(table, owners=owners).where(*_matching(table, columns))


@cache
def changing(table: Table, owners: walled.Owners, columns: tuple[str, ...]) -> Update:
    return walled.update(table, owners).where(*_matching(table, columns))


@cache
def removing(table: Table, owners: walled.Owners, columns: tuple[str, ...]) -> Delete:
    return walled.delete(table, owners).where(*_matching(table, columns))


@cache
def inserting(table: Table) -> Insert:
    return table.insert()


@cache
def inserting_numbered(table: Table) -> Insert:
    return table.insert().returning(table.c.id)


@cache
def inserting_if_new(dialect: str, table: Table) -> Insert:
    return _insert(dialect, table).on_conflict_do_nothing().returning(table.c[0])


@cache
def replacing(dialect: str, table: Table, columns: tuple[str, ...]) -> Insert:
    statement = _insert(dialect, table)
    return statement.on_conflict_do_update(
        index_elements=list(table.primary_key),
        set_={name: statement.excluded[name] for name in columns},
    )


@cache
def adding(dialect: str, table: Table, columns: tuple[str, ...]) -> Insert:
    statement = _insert(dialect, table)
    return statement.on_conflict_do_update(
        index_elements=list(table.primary_key),
        set_={name: table.c[name] + statement.excluded[name] for name in columns},
    )


def _matching(table: Table, columns: Iterable[str]) -> list[ColumnElement[bool]]:
    return [table.c[name] == bindparam(MATCHED + name) for name in columns]


def _insert(dialect: str, table: Table) -> "postgresql.Insert | sqlite.Insert":
    if dialect == "sqlite":
        return sqlite.insert(table)
    from sqlalchemy.dialects.postgresql import insert  # SQLite is spared it.

    return insert(table)
