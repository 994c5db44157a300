"""Diverts the gateway's log lines, of every level, to a listener."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import structlog
from structlog.typing import EventDict, WrappedLogger


@contextmanager
def overhearing(listener: Callable[[str, EventDict], None]) -> Iterator[None]:
    """The listener is given each line's level, and its fields as they would be written."""

    def divert(_logger: WrappedLogger, level: str, event: EventDict) -> EventDict:
        listener(level, event)
        raise structlog.DropEvent

    config = structlog.get_config()
    # Changed in place, since a logger that has been used keeps this very list.
    processors = config["processors"]
    renderer, processors[-1] = processors[-1], divert
    structlog.configure(wrapper_class=structlog.make_filtering_bound_logger(logging.DEBUG))
    try:
        yield
    finally:
        processors[-1] = renderer
        structlog.configure(wrapper_class=config["wrapper_class"])
