import gc
import os
from pathlib import Path

import pytest
import structlog
from hypothesis import settings

from bulkhead.gateway.db.unscoped.database import Database
from tests.databases import POSTGRES, Template, empty, fresh_database_url
from tests.shortcuts import SHORTCUTS

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# By default structlog draws each traceback with rich, locals and all, which takes seconds.
structlog.configure(
    processors=[
        structlog.contextvars.merge_contextvars,
        structlog.processors.add_log_level,
        structlog.dev.ConsoleRenderer(
            colors=False, exception_formatter=structlog.dev.plain_traceback
        ),
    ]
)


ABOUT_STORAGE = [
    Path(__file__).parent / folder
    for folder in ("gateway/db", "gateway/memory", "gateway/search", "released")
]


def pytest_itemcollected(item):
    if any(map(item.path.is_relative_to, ABOUT_STORAGE)):
        item.add_marker("postgres")
    if not POSTGRES and any(mark.kwargs.get("only") for mark in item.iter_markers("postgres")):
        item.add_marker(pytest.mark.skip(reason="BULKHEAD_TEST_POSTGRES is not set"))


def pytest_collection_finish():
    """Spare the collector from walking every imported library again and again."""
    gc.freeze()
    gc.set_threshold(20_000)


def pytest_sessionfinish():
    """Or pytest's last collections, and Python's, would take seconds."""
    gc.collect()
    gc.freeze()


@pytest.fixture(scope="session", autouse=True)
def shortcuts():
    with pytest.MonkeyPatch.context() as patch:
        for take in SHORTCUTS:
            take(patch)
        yield


@pytest.fixture(scope="session")
def template(tmp_path_factory):
    with fresh_database_url() as url:
        yield Template(tmp_path_factory.mktemp("template"), url)


@pytest.fixture(scope="module")
def module_database_url(template):
    with template.copy_on_server() as url:
        yield url


@pytest.fixture(scope="session")
def reused(template, tmp_path_factory):
    """On PostgreSQL, making a database and its connections costs more than most tests do."""
    with template.copy_on_server() as url:
        opened = url and Database.open(tmp_path_factory.mktemp("reused"), url)
        yield url, opened
        if opened:
            opened.close()


@pytest.fixture
def database_url(request, template, reused):
    """`None` means SQLite, unless BULKHEAD_TEST_POSTGRES names a server."""
    if request.node.get_closest_marker("new_database"):
        with template.copy_on_server() as url:
            yield url
        return
    url, opened = reused
    if opened:
        empty(opened)
    yield url


@pytest.fixture
def database(tmp_path, template, database_url, reused):
    url, opened = reused
    if opened and url == database_url:
        yield opened
        return
    opened = template.open_copy(tmp_path / "home", database_url)
    yield opened
    opened.close()


@pytest.fixture(autouse=True)
def no_real_settings(monkeypatch):
    """A developer's own tokens and database must never reach a test."""
    for name in os.environ:
        ours = name.startswith(
            ("BULKHEAD_", "SLACK_", "DISCORD_", "OPENAI_", "ANTHROPIC_", "OTEL_")
        )
        if ours and name != "BULKHEAD_PAYLOADS":
            monkeypatch.delenv(name)
