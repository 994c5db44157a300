"""The gateway as a newcomer first runs it: no tokens, no model and no tenant."""

import asyncio
import time
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection

from bulkhead.gateway.base.settings import Settings
from bulkhead.gateway.base.tracing import Tracer
from bulkhead.gateway.cli import processes
from tests.cli.shell import free_address

PATIENCE_SECONDS = 60


class Server:
    """In a thread, since Playwright has this one's event loop."""

    def __init__(self, database):
        self._database = database
        self._address = free_address()
        self.url = f"http://{self._address}/"

    def start(self):
        self._thread = ThreadPoolExecutor(1)
        self._stop = asyncio.Event()
        self._serving = self._thread.submit(asyncio.run, self._serve())
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not self._is_ready():
            assert not self._serving.done(), self._serving.exception()
            assert time.monotonic() < deadline, "the server did not start"
            time.sleep(0.02)

    def stop(self):
        self._loop.call_soon_threadsafe(self._stop.set)
        assert self._serving.result(PATIENCE_SECONDS)
        self._thread.shutdown()

    async def _serve(self):
        self._loop = asyncio.get_running_loop()
        settings = Settings(home=self._database.home, http=self._address)
        return await processes.serve(settings, self._database, Tracer(), self._stop)

    def _is_ready(self):
        connection = HTTPConnection(self._address, timeout=5)
        try:
            connection.request("GET", "/readyz")
            return connection.getresponse().status == 200
        except OSError:
            return False
        finally:
            connection.close()
