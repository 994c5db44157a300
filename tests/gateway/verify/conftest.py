import pytest

from bulkhead.gateway.app.verify import doorways
from bulkhead.gateway.store import scratch
from bulkhead.gateway.store.sqlite import Sqlite
from tests.gateway.verify.install import Install

COMPILED, DIALECTS = {}, []


@pytest.fixture(autouse=True)
def quick(monkeypatch):
    """Only the first place of each kind goes the whole way, and statements are compiled once."""

    def sqlite(path):
        backend = Sqlite(path)
        if DIALECTS:
            backend.engine.dialect = DIALECTS[0]
        else:
            DIALECTS.append(backend.engine.dialect)
        backend.engine.update_execution_options(compiled_cache=COMPILED)
        return backend

    monkeypatch.setattr(scratch, "Sqlite", sqlite)
    monkeypatch.setattr(doorways, "_ALWAYS_THOROUGH", 0)


@pytest.fixture
def install(database, tmp_path):
    return Install(database, tmp_path)
