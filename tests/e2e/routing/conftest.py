import pytest

from bulkhead.gateway.intake import messages


@pytest.fixture(autouse=True)
def look_ups_are_retried_at_once(monkeypatch):
    monkeypatch.setattr(messages, "_PAUSES", (0, 0))
