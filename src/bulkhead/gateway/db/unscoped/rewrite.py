"""Leaves no byte of a deleted row in SQLite's files."""

import subprocess
import sys
from pathlib import Path

from bulkhead.gateway.db.errors import StoreUnavailable
from bulkhead.gateway.db.unscoped import unused_bytes

PATIENCE_SECONDS = 30.0


def rewrite_files(path: Path) -> None:
    """Raises `StoreUnavailable` unless it has finished. Others can write meanwhile."""
    command = [sys.executable, "-I", unused_bytes.__file__, str(path), str(PATIENCE_SECONDS)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        raise StoreUnavailable(done.stderr.strip() or "the clean-up of the file was interrupted")
