import pytest

from bulkhead.gateway.services.resolution import patience


@pytest.fixture(autouse=True)
def look_ups_are_retried_at_once(monkeypatch):
    monkeypatch.setattr(patience, "backoff", lambda failures: 0.02)
