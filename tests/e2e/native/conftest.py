import pytest

from bulkhead.adapters.discord import interactions


@pytest.fixture(autouse=True)
def forms_open_on_a_slow_machine(monkeypatch):
    monkeypatch.setattr(interactions, "PATIENCE_SECONDS", 60)
