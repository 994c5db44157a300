"""Statements that already carry their wall, so no query has to remember it.

The wall is a pair of parameters. `Handle.run` gives them their values, and without those nothing
runs. So a statement holds nobody's ids, and one that every turn needs is built once, at the top of
its module: building it costs several times as much as running it.
"""

from functools import cache
from typing import Any

import sqlalchemy
from sqlalchemy import BindParameter, ColumnElement, Delete, Select, Table, Update, bindparam

from bulkhead.gateway.db.tables.declare import OWNER_COLUMNS

PARAMETERS = {"tenant_id": "wall_tenant", "compartment_id": "wall_compartment"}
"""By the column that each is compared with."""


def select(table: Table, *columns: Any) -> Select[Any]:
    if not columns:
        return _whole_rows(table)
    return sqlalchemy.select(*columns).select_from(table).where(*conditions(table))


@cache
def update(table: Table) -> Update:
    return table.update().where(*conditions(table))


@cache
def delete(table: Table) -> Delete:
    return table.delete().where(*conditions(table))


@cache
def conditions(table: Table) -> tuple[ColumnElement[bool], ...]:
    owners = OWNER_COLUMNS[table.info["wall"]]
    return tuple(table.c[owner] == bindparam(PARAMETERS[owner]) for owner in owners)


def listed(name: str) -> BindParameter[Any]:
    """A parameter for `in_`."""
    return bindparam(name, expanding=True)


@cache
def _whole_rows(table: Table) -> Select[Any]:
    return select(table, *table.c)
