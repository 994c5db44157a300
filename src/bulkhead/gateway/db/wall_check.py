"""Finds each table of a statement and its wall, so that a store can refuse one that lacks any."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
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
    ScalarSelect,
    Select,
    Table,
)
from sqlalchemy.sql import operators

from bulkhead.gateway.db.walled import PARAMETERS

Walls = Mapping[FromClause, set[str]]
"""For a table or its alias, the owner columns that a query compares with the handle's ids."""

_CHECKED: WeakKeyDictionary[ClauseElement, list[tuple[Table, set[str]]]] = WeakKeyDictionary()


def tables_in(statement: Executable) -> list[tuple[Table, set[str]]]:
    """A table comes once for each query or subquery that uses it, with its walls there."""
    if not isinstance(statement, ClauseElement):
        return []
    if statement not in _CHECKED:
        _CHECKED[statement] = list(_tables_in(statement, outer={}))
    return _CHECKED[statement]


def _tables_in(query: ClauseElement, outer: Walls) -> Iterator[tuple[Table, set[str]]]:
    parts = set(_parts_of(query))
    tables = [part for part in parts if isinstance(part, Table | Alias)]
    walls = _walls_of(query)
    for table in tables:
        # SQLAlchemy leaves a table to the outer query only if the subquery has another.
        if len(tables) > 1:
            walls[table] |= outer.get(table, set())
        real = table.element if isinstance(table, Alias) else table
        assert isinstance(real, Table)
        yield real, walls[table]
    for part in parts:
        if isinstance(part, ScalarSelect):
            yield from _tables_in(part.element, outer=walls)
        elif isinstance(part, Select):
            yield from _tables_in(part, outer={})


def _parts_of(query: ClauseElement) -> Iterator[object]:
    """Its tables and its subqueries, without what is inside them."""
    waiting = list(query.get_children())
    while waiting:
        part = waiting.pop()
        if isinstance(part, ColumnClause):
            if part.table is not None:
                waiting.append(part.table)
        elif isinstance(part, Table | Alias | Select | ScalarSelect):
            yield part
        else:
            waiting.extend(part.get_children())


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
