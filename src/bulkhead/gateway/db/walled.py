"""Statements that already carry their wall, so no query has to remember it.

The wall is a pair of parameters. `Handle.run` gives them their values, and without those nothing
runs. So a statement holds nobody's ids, and one that every turn needs is built once, at the top of
its module: building it costs several times as much as running it.
"""

from functools import cache
from typing import Any

import sqlalchemy
from sqlalchemy import (
    BindParameter,
    ColumnElement,
    Delete,
    Select,
    Table,
    Update,
    bindparam,
)

from bulkhead.gateway.db.tables.declare import OWNER_COLUMNS

PARAMETERS = {"tenant_id": "wall_tenant", "compartment_id": "wall_compartment"}
"""By the column that each is compared with."""


Owners = tuple[str, ...]
"""The names of the columns that make a wall. Where it may be left out, they are the table's own."""


def select(table: Table, *columns: Any, owners: Owners = ()) -> Select[Any]:
    if not columns:
        return _whole_rows(table, owners)
    return sqlalchemy.select(*columns).select_from(table).where(*conditions(table, owners))


@cache
def update(table: Table, owners: Owners = ()) -> Update:
    return table.update().where(*conditions(table, owners))


@cache
def delete(table: Table, owners: Owners = ()) -> Delete:
    return table.delete().where(*conditions(table, owners))


@cache
def conditions(table: Table, owners: Owners = ()) -> tuple[ColumnElement[bool], ...]:
    return tuple(_condition(table, name) for name in owners or OWNER_COLUMNS[table.info["wall"]])


def listed(name: str) -> BindParameter[Any]:
    """A parameter for `in_`."""
    return bindparam(name, expanding=True)


@cache
def _condition(table: Table, owner: str) -> ColumnElement[bool]:
    return table.c[owner] == bindparam(PARAMETERS[owner])


@cache
def _whole_rows(table: Table, owners: Owners) -> Select[Any]:
    return select(table, *table.c, owners=owners)
