"""Structured logs that carry ids, and never what anybody wrote."""

import logging
import sys
import traceback
from pathlib import Path

import structlog
from structlog.typing import EventDict, Processor, WrappedLogger

_FRAMES = 8


def configure_logs(level: str) -> None:
    shared: list[Processor] = [
        structlog.contextvars.merge_contextvars,
        structlog.processors.add_log_level,
        structlog.processors.TimeStamper(fmt="iso"),
        _exception_without_text,
    ]
    renderer: Processor = structlog.processors.JSONRenderer(default=str)
    if sys.stderr.isatty():
        renderer = structlog.dev.ConsoleRenderer()
    structlog.configure(
        processors=[*shared, renderer],
        wrapper_class=structlog.make_filtering_bound_logger(level),
        logger_factory=structlog.WriteLoggerFactory(sys.stderr),
        cache_logger_on_first_use=True,
    )
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(
        structlog.stdlib.ProcessorFormatter(processor=renderer, foreign_pre_chain=shared)
    )
    # Below this level, libraries log whole events and requests.
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    # At any level, their lines can quote what a tool server or an agent sent.
    for library in ("mcp", "a2a"):
        logging.getLogger(library).setLevel(logging.CRITICAL + 1)


def _exception_without_text(_logger: WrappedLogger, _method: str, event: EventDict) -> EventDict:
    """An exception's own text may quote a message, so keep its type and where it was raised."""
    match event.pop("exc_info", None):
        case BaseException() as error:
            pass
        case (_, BaseException() as error, _):
            pass
        case True if current := sys.exception():
            error = current
        case _:
            return event
    frames = traceback.extract_tb(error.__traceback__)[-_FRAMES:]
    event["error"] = type(error).__name__
    event["raised_at"] = [f"{Path(f.filename).name}:{f.lineno} {f.name}" for f in frames]
    return event
