import json
import subprocess
import sys

# In a process of its own, since logging is set up once for a whole process.
PROGRAM = """
import logging, structlog
from bulkhead.gateway.base.logs import configure_logs

configure_logs("debug")
logging.getLogger("library").info("hush")
try:
    raise ValueError("hush")
except ValueError as error:
    structlog.get_logger().error("ours", trace="1a2b", exc_info=error)
    logging.getLogger("library").exception("theirs")
"""


def test_each_record_is_json_and_an_exception_keeps_its_type_but_not_its_text():
    logs = subprocess.run([sys.executable, "-c", PROGRAM], capture_output=True, text=True).stderr

    ours, theirs = map(json.loads, logs.splitlines())

    assert (ours["event"], ours["trace"], theirs["event"]) == ("ours", "1a2b", "theirs")
    assert ours["error"] == theirs["error"] == "ValueError" and "hush" not in logs
