import os

import pytest
from hypothesis import settings

from bulkhead.gateway.store.database import Database
from tests.databases import fresh_database_url

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="module")
def module_database_url():
    with fresh_database_url() as url:
        yield url


@pytest.fixture
def database_url():
    """`None` means SQLite, unless BULKHEAD_TEST_POSTGRES names a server."""
    with fresh_database_url() as url:
        yield url


@pytest.fixture
def database(tmp_path, database_url):
    opened = Database.open(tmp_path / "home", database_url)
    yield opened
    opened.close()


@pytest.fixture(autouse=True)
def no_real_settings(monkeypatch):
    """A developer's own tokens and database must never reach a test."""
    for name in os.environ:
        ours = name.startswith(("BULKHEAD_", "SLACK_", "DISCORD_", "OPENAI_", "ANTHROPIC_"))
        if ours and name != "BULKHEAD_PAYLOADS":
            monkeypatch.delenv(name)
