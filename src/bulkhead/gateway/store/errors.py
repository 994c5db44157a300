"""How the store fails."""


class StoreError(Exception):
    """Its text is one line that is safe to log and to show to the operator."""


class StoreUnavailable(StoreError):
    """The database is unreachable, locked or full. Trying again may work."""


class AlreadyServed(StoreError):
    """Another `bulkhead serve` is using this database."""


class Erased(StoreError):
    """What some work under way belonged to has been erased since it began."""
