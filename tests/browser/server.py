"""`bulkhead serve` as a newcomer first runs it: no tokens, no model and no tenant."""

import subprocess
import time
from http.client import HTTPConnection

from tests.cli.shell import BULKHEAD, free_address

PATIENCE_SECONDS = 60


class Server:
    def __init__(self, folder):
        self._folder = folder
        self._log = folder / "server.log"
        self._address = free_address()
        self._env = {"BULKHEAD_HOME": str(folder / "home"), "BULKHEAD_HTTP": self._address}
        self.url = f"http://{self._address}/"

    def start(self):
        with self._log.open("a") as log:
            self._process = subprocess.Popen(
                [BULKHEAD, "serve"], cwd=self._folder, env=self._env, stdout=log, stderr=log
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

    def command(self, *words):
        """What another `bulkhead` command prints, run beside the server."""
        command = [BULKHEAD, *words]
        return subprocess.check_output(command, cwd=self._folder, env=self._env, text=True)

    def _is_ready(self):
        connection = HTTPConnection(self._address, timeout=5)
        try:
            connection.request("GET", "/readyz")
            return connection.getresponse().status == 200
        except OSError:
            return False
        finally:
            connection.close()
