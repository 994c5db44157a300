"""Bulkhead as pip installs it for a user: no extras, no checkout, and an environment of its own."""

import subprocess
import sys
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).parents[2]
PINS = ("--constraint", CHECKOUT / "constraints.txt")


def run(*command):
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.fixture(scope="session")
def programs(tmp_path_factory):
    """One environment serves both installs. uv fetches the dependencies, as it is far quicker."""
    folder = tmp_path_factory.mktemp("venv")
    run(sys.executable, "-m", "venv", "--without-pip", folder)
    wanted = ("pip", "--requirement", CHECKOUT / "pyproject.toml")
    run(sys.executable, "-m", "uv", "pip", "install", "--python", folder, *PINS, *wanted)
    return folder / "bin"


@pytest.fixture(scope="session", params=["wheel", "git"])
def source(request, tmp_path_factory):
    """The wheel is built from the working tree by way of an sdist. Git gives the last commit."""
    if request.param == "git":
        return f"git+{CHECKOUT.as_uri()}"
    folder = tmp_path_factory.mktemp("dist")
    run(sys.executable, "-m", "build", "--installer", "uv", "--outdir", folder, CHECKOUT)
    (wheel,) = folder.glob("*.whl")
    return wheel


@pytest.fixture(scope="session")
def bulkhead(programs, source):
    """The installed command."""
    pip = programs / "pip"
    run(pip, "install", "--no-compile", *PINS, source)
    yield programs / "bulkhead"
    run(pip, "uninstall", "--yes", "bulkhead-gateway")
