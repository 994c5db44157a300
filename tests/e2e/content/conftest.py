import pytest

from bulkhead.gateway.engine.delivery import drafts


@pytest.fixture(autouse=True)
def no_drafts(monkeypatch):
    monkeypatch.setattr(drafts, "_FIRST_DRAFT_SECONDS", 600)
