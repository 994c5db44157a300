"""Finds each table of a statement and its wall, so that a store can refuse one that lacks any."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any
from weakref import WeakKeyDictionary

from sqlalchemy import (
    Alias,
    BinaryExpression,
    BindParameter,
    BooleanClauseList,
    ClauseElement,
    ColumnClause,
    Executable,
    FromClause,
    Select,
    Table,
    TextClause,
)
from sqlalchemy.sql import operators

from bulkhead.gateway.db.walled import PARAMETERS

_CONSTANT = re.compile(r"\*|\d+|'\w*'")
_CHECKED: WeakKeyDictionary[ClauseElement, list[tuple[Table, set[str]]]] = WeakKeyDictionary()


def tables_in(statement: Executable) -> list[tuple[Table, set[str]]]:
    """A table comes once for each query or subquery that uses it, with its walled columns there."""
    if not isinstance(statement, ClauseElement):
        return []
    if statement not in _CHECKED:
        _CHECKED[statement] = list(_tables_in(statement))
    return _CHECKED[statement]


def _tables_in(query: ClauseElement) -> Iterator[tuple[Table, set[str]]]:
    """A subquery needs walls of its own, also on a table that it means to share with its query."""
    walls = _walls_of(query)
    for part in set(_parts_of(query)):
        if isinstance(part, Select):
            yield from _tables_in(part)
        else:
            table = part.element if isinstance(part, Alias) else part
            assert isinstance(table, Table)
            yield table, walls[part]


def _parts_of(query: ClauseElement) -> Iterator[Table | Alias | Select[Any]]:
    """Its tables and its subqueries, without what is inside them."""
    waiting = list(query.get_children())
    while waiting:
        part = waiting.pop()
        if _is_raw_sql(part):
            raise PermissionError("raw SQL could pass a wall, so a store runs none")
        if isinstance(part, ColumnClause):
            if part.table is not None:
                waiting.append(part.table)
        elif isinstance(part, Table | Alias | Select):
            yield part
        else:
            waiting.extend(part.get_children())


def _is_raw_sql(part: object) -> bool:
    if isinstance(part, ColumnClause):
        return part.is_literal and not _CONSTANT.fullmatch(part.name)
    return isinstance(part, TextClause)


def _walls_of(query: ClauseElement) -> defaultdict[FromClause, set[str]]:
    """Only a condition that every row must meet is a wall, so none under an OR is."""
    walls: defaultdict[FromClause, set[str]] = defaultdict(set)
    waiting = [getattr(query, "whereclause", None)]
    while waiting:
        match waiting.pop():
            case BooleanClauseList(operator=operators.and_, clauses=conditions):
                waiting.extend(conditions)
            case BinaryExpression(
                left=ColumnClause(table=FromClause() as table, name=column),
                operator=operators.eq,
                right=BindParameter(key=parameter),
            ) if parameter == PARAMETERS.get(column):
                walls[table].add(column)
    return walls
