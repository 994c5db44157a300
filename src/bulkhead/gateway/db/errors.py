"""How the store fails."""

from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy.exc import DBAPIError


class StoreError(Exception):
    """Its text is one line that is safe to log and to show to the operator."""


class StoreUnavailable(StoreError):
    """The database is unreachable, locked or full. Trying again may work."""


class AlreadyServed(StoreError):
    """Another `bulkhead serve` is using this database."""


class Erased(StoreError):
    """What some work under way belonged to has been erased since it began."""


@contextmanager
def plain_errors(*kinds: type[DBAPIError]) -> Iterator[None]:
    try:
        yield
    except kinds as error:
        cause = str(error.orig).partition("\n")[0]
        raise StoreUnavailable(f"the database cannot be used: {cause}") from error
