"""A row as a line of JSON, which reads the same into either database."""

import json
from base64 import b64decode, b64encode
from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import DateTime, LargeBinary, Table

from bulkhead.gateway.db.batches import RowsRefused


def as_line(row: Mapping[Any, Any]) -> str:
    return json.dumps(dict(row), separators=(",", ":"), default=_as_text)


def typed(table: Table, rows: Iterable[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    """`table` is as the database describes it, since the backup may be of an earlier schema."""
    readers: dict[str, Callable[[str], object]] = {}
    for column in table.c:
        if isinstance(column.type, DateTime):
            readers[column.name] = _instant
        elif isinstance(column.type, LargeBinary):
            readers[column.name] = b64decode
    names = set(table.c.keys())
    for row in rows:
        if row.keys() != names:
            raise RowsRefused(f"a row of {table.name} has other columns than the table")
        try:
            read = {name: readers[name](row[name]) for name in readers if row[name] is not None}
        except (TypeError, ValueError):
            raise RowsRefused(f"a row of {table.name} has a value that cannot be read") from None
        yield row | read


def _as_text(value: datetime | bytes) -> str:
    return value.isoformat() if isinstance(value, datetime) else b64encode(value).decode()


def _instant(text: str) -> datetime:
    return datetime.fromisoformat(text).astimezone(UTC).replace(tzinfo=None)
