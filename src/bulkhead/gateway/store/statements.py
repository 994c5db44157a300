"""The parts of statements that recur. Building one costs more than running it, so each is kept."""

from functools import cache, lru_cache
from typing import Any

from sqlalchemy import ColumnElement, Insert, Select, Table, select
from sqlalchemy.dialects import postgresql, sqlite

_WALLS_KEPT = 4_096


@cache
def all_columns(table: Table) -> Select[Any]:
    return select(*table.c).select_from(table)


@lru_cache(_WALLS_KEPT)
def owned_by(table: Table, column: str, owner: str) -> ColumnElement[bool]:
    return table.c[column] == owner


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


def _insert(dialect: str, table: Table) -> postgresql.Insert | sqlite.Insert:
    return postgresql.insert(table) if dialect == "postgresql" else sqlite.insert(table)
