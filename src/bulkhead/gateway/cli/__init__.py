"""The `bulkhead` command."""

import gc

_NEW_OBJECTS_BETWEEN_COLLECTIONS = 20_000
"""At Python's own pace, the collector takes a quarter of the time that imports take."""


def main() -> None:
    gc.set_threshold(_NEW_OBJECTS_BETWEEN_COLLECTIONS)
    from bulkhead.gateway.cli.tree import build_cli

    build_cli()()
