"""The operator's shell: an empty folder, an environment, and the `bulkhead` command."""

import asyncio
import os
import shlex
import socket
import sys
from pathlib import Path
from unittest.mock import patch

from typer.testing import CliRunner

from bulkhead.gateway.cli.tree import build_cli
from tests.rig import Process

BULKHEAD = Path(sys.executable).with_name("bulkhead")
CLI = build_cli()

NORTHWIND = """\
tenant = "northwind"
spaces = ["slack:T0001", "discord:900000000000000001"]
admin_space = "slack:T0001"

[profiles.support]
persona = "You answer support questions."

[[bindings]]
place = "slack:T0001/C0001"
profile = "support"
compartment = "acme"
"""


class Shell:
    def __init__(self, folder, database_url):
        self.folder = folder
        self.env = {"BULKHEAD_HOME": str(folder / "home"), "COLUMNS": "200"}
        if database_url:
            self.env["BULKHEAD_DATABASE_URL"] = database_url

    def run(self, line, *answers, status=0):
        """Runs it in this process, and returns what it printed. Any traceback fails the test."""
        # A command loads `.env` into the environment, where it must not stay.
        with patch.dict(os.environ, self.env):
            typed = "".join(f"{answer}\n" for answer in answers)
            result = CliRunner().invoke(CLI, shlex.split(line), input=typed, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result.output

    def fails(self, line, *answers):
        return self.run(line, *answers, status=1)

    async def run_beside_doubles(self, line, *answers, status=0):
        """In a thread, since the doubles need this one's event loop."""
        return await asyncio.to_thread(self.run, line, *answers, status=status)

    def write(self, name, content):
        data = content.encode() if isinstance(content, str) else content
        (self.folder / name).write_bytes(data)

    def apply(self, text, flags="", status=0):
        self.write("tenant.toml", text)
        return self.run(f"apply tenant.toml {flags}", status=status)

    def server(self):
        """A real `bulkhead serve`, on a port of its own."""
        return Process(
            [BULKHEAD, "serve"], {"BULKHEAD_HTTP": free_address()} | self.env, self.folder
        )


def free_address():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return f"127.0.0.1:{probe.getsockname()[1]}"


def space_of(chat):
    return f"{chat.platform}:{chat.id}"
