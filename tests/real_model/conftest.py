"""llama.cpp's server with a very small chat model, and a gateway that asks it."""

import os
import shutil
import socket
import subprocess
import time
import urllib.request
from contextlib import suppress
from pathlib import Path

import pytest

from tests.e2e.conftest import world  # noqa: F401
from tests.real_model.weights import write_gguf

BUILD = Path(__file__).parents[2] / "build"
WINDOW = 4_096
_STARTING_SECONDS = 120


@pytest.fixture(scope="session")
def llama_cpp(tmp_path_factory):
    """The server's address."""
    program = shutil.which("llama-server")
    assert program, "llama-server is not on PATH: run `make test-real-model`"
    weights = BUILD / "smollm2.gguf"
    if not weights.exists():
        BUILD.mkdir(exist_ok=True)
        write_gguf(weights)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = {
        "--model": weights,
        "--host": "127.0.0.1",
        "--port": port,
        "--ctx-size": WINDOW,
        "--parallel": 1,
        "--threads": os.environ.get("LLAMA_ARG_THREADS", 1),
        "--temp": 0,
        "--predict": 200,  # A model this small may never stop by itself.
    }
    command = [program, "--jinja", *(str(word) for pair in options.items() for word in pair)]
    log = tmp_path_factory.mktemp("llama.cpp") / "log"
    with log.open("w") as output, subprocess.Popen(command, stdout=output, stderr=output) as server:
        try:
            url = f"http://127.0.0.1:{port}"
            _wait_until_healthy(server, url, log)
            yield f"{url}/v1"
        finally:
            server.kill()


def _wait_until_healthy(server, url, log):
    deadline = time.monotonic() + _STARTING_SECONDS
    while server.poll() is None and time.monotonic() < deadline:
        with suppress(OSError), urllib.request.urlopen(f"{url}/health", timeout=5):
            return
        time.sleep(0.2)
    pytest.fail(f"llama-server did not start:\n{log.read_text()}")


@pytest.fixture
def platform():
    return "slack"


@pytest.fixture
async def office(world, llama_cpp):  # noqa: F811
    name = "openai-chat:smollm2"
    await world.restart(model=name, model_urls=f"{name}={llama_cpp}", stall_seconds=300)
    return world
