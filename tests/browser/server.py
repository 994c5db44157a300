"""`bulkhead serve` as a newcomer first runs it: no tokens, no model and an empty home."""

import socket
import subprocess
import sys
import time
from http.client import HTTPConnection
from pathlib import Path

PATIENCE_SECONDS = 60


class Server:
    def __init__(self, folder):
        self._folder = folder
        self._log = folder / "server.log"
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self._address = f"127.0.0.1:{probe.getsockname()[1]}"
        self.url = f"http://{self._address}/"

    def start(self):
        with self._log.open("a") as log:
            self._process = subprocess.Popen(
                [Path(sys.executable).with_name("bulkhead"), "serve"],
                cwd=self._folder,
                env={"BULKHEAD_HOME": str(self._folder / "home"), "BULKHEAD_HTTP": self._address},
                stdout=log,
                stderr=log,
            )
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not self._is_ready():
            if self._process.poll() is not None or time.monotonic() > deadline:
                self._process.kill()
                raise AssertionError(f"the server did not start:\n{self._log.read_text()}")
            time.sleep(0.05)

    def stop(self):
        self._process.terminate()
        try:
            assert self._process.wait(PATIENCE_SECONDS) == 0, self._log.read_text()
        finally:
            self._process.kill()

    def _is_ready(self):
        connection = HTTPConnection(self._address, timeout=5)
        try:
            connection.request("GET", "/readyz")
            return connection.getresponse().status == 200
        except OSError:
            return False
        finally:
            connection.close()
