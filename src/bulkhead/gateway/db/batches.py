"""Inserts a stream of rows in bounded memory."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from sqlalchemy.exc import IntegrityError, OperationalError, StatementError

from bulkhead.gateway.db.errors import StoreError

_ROWS = 1_000
_CHARACTERS = 4_000_000


class RowsRefused(StoreError):
    """Rows from a file break one of the database's rules."""


def in_batches(rows: Iterable[dict[str, Any]], most: int = _ROWS) -> Iterator[list[dict[str, Any]]]:
    batch: list[dict[str, Any]] = []
    size = 0
    for row in rows:
        batch.append(row)
        size += sum(len(value) for value in row.values() if isinstance(value, str | bytes))
        if len(batch) == most or size > _CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


@contextmanager
def refusing_bad_rows(source: str) -> Iterator[None]:
    """The database's own message would quote the row."""
    try:
        yield
    except OperationalError:
        raise
    except IntegrityError:
        raise RowsRefused(f"{source} repeats a record, or refers to one that is missing") from None
    except (StatementError, OverflowError):
        raise RowsRefused(f"{source} holds a value that cannot be stored") from None
