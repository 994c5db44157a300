import io
import json
import logging
from contextlib import contextmanager, redirect_stderr
from unittest.mock import patch

import structlog

from bulkhead.gateway.base.logs import configure_logs

LOGGERS = [logging.getLogger(name) for name in (None, "mcp", "a2a")]


class Terminal(io.StringIO):
    def isatty(self):
        return True


@contextmanager
def logging_to(stream, level):
    """Logging is set up once for a whole process, so this puts back all that it changes."""
    config, levels = structlog.get_config(), [each.level for each in LOGGERS]
    try:
        with redirect_stderr(stream), patch.object(logging.root, "handlers", []):
            configure_logs(level)
            yield stream
    finally:
        structlog.configure(**config)
        for logger, old in zip(LOGGERS, levels, strict=True):
            logger.setLevel(old)


def log_a_failure():
    try:
        raise ValueError("hush")
    except ValueError as error:
        structlog.get_logger().error("given", trace="1a2b", exc_info=error)
        structlog.get_logger().exception("current")
        logging.getLogger("library").exception("theirs")


def test_each_record_is_json_and_an_exception_keeps_its_type_and_place_but_not_its_text():
    with logging_to(io.StringIO(), "debug") as logs:
        log_a_failure()

    records = [json.loads(line) for line in logs.getvalue().splitlines()]

    assert [each["event"] for each in records] == ["given", "current", "theirs"]
    assert records[0]["trace"] == "1a2b" and "hush" not in logs.getvalue()
    for each in records:
        assert each["error"] == "ValueError" and each["raised_at"][-1].endswith("log_a_failure")


def test_a_terminal_gets_lines_to_read_and_no_more_of_an_exception():
    with logging_to(Terminal(), "info") as logs:
        log_a_failure()

    lines = logs.getvalue().splitlines()

    assert len(lines) == 3 and "hush" not in logs.getvalue()
    assert all("ValueError" in line and not line.startswith("{") for line in lines)


def test_even_at_debug_no_library_logs_what_may_quote_a_message():
    with logging_to(io.StringIO(), "debug") as logs:
        structlog.get_logger().debug("ours")
        logging.getLogger("library").warning("theirs")
        logging.getLogger("library").info("hush")
        logging.getLogger("mcp.client").critical("hush")
        logging.getLogger("a2a.client").critical("hush")

    events = [json.loads(line)["event"] for line in logs.getvalue().splitlines()]

    assert events == ["ours", "theirs"]
