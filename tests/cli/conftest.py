import pytest

from bulkhead.gateway.cli import session
from tests.cli.shell import NORTHWIND, Shell
from tests.rig import Discord, Model, Slack


@pytest.fixture
def shell(tmp_path, database_url, database, monkeypatch):
    """Its commands use `database`, which is made first and is already migrated."""
    monkeypatch.chdir(tmp_path)
    # It would leave every later test logging to a stream that the runner has closed.
    monkeypatch.setattr(session, "configure_logs", lambda level: None)
    return Shell(tmp_path, database_url)


@pytest.fixture
def northwind(shell):
    """The shell, with one tenant applied."""
    shell.apply(NORTHWIND)
    return shell


@pytest.fixture
async def slack():
    async with Slack() as double:
        yield double


@pytest.fixture
async def discord():
    async with Discord() as double:
        yield double


@pytest.fixture
async def model():
    async with Model() as double:
        yield double
