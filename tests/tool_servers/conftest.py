"""Published MCP servers, installed as an operator would: in an environment of their own."""

import subprocess
import sys
from pathlib import Path

import pytest

from tests.e2e.conftest import member, world  # noqa: F401


@pytest.fixture
def platform():
    return "slack"


@pytest.fixture(scope="session")
def programs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("servers")
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    install = [sys.executable, "-m", "uv", "pip", "install", "--python", folder]
    wanted = Path(__file__).with_name("requirements.txt")
    subprocess.run([*install, "--quiet", "-r", wanted], check=True)
    return folder / "bin"
