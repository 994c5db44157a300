"""The `bulkhead` command."""

import gc
import sys

from bulkhead.gateway.base.loading import lasting_objects

_NEW_OBJECTS_BETWEEN_COLLECTIONS = 20_000
"""At Python's own pace, the collector takes a quarter of the time that imports take."""


def main() -> None:
    gc.set_threshold(_NEW_OBJECTS_BETWEEN_COLLECTIONS)
    with lasting_objects():
        from bulkhead.gateway.cli.tree import build_cli

        cli = build_cli(only=sys.argv[1] if sys.argv[1:] else "")
    cli()
