import pytest

from bulkhead.gateway.verify import doorways
from tests.gateway.verify.install import Install


@pytest.fixture(autouse=True)
def quick(monkeypatch):
    """Only the first place of each kind goes the whole way."""
    monkeypatch.setattr(doorways, "_ALWAYS_THOROUGH", 0)


@pytest.fixture
def install(database, tmp_path):
    return Install(database, tmp_path)
