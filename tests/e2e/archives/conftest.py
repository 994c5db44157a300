import pytest

from bulkhead.gateway.cli import session
from tests.cli.shell import Shell
from tests.e2e.tools.conftest import independent_of_the_machines_speed, tracker  # noqa: F401


@pytest.fixture
def run(world, tmp_path, database_url, monkeypatch):
    """The operator's shell, beside the running gateway."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(session, "configure_logs", lambda level: None)
    return Shell(tmp_path, database_url).run_beside_doubles
