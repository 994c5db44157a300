import pytest

from bulkhead.adapters.discord import interactions
from bulkhead.gateway.engine.delivery import steps_post
from tests.e2e.delivery.conftest import core, short_pauses, streaming  # noqa: F401
from tests.e2e.delivery.support import adapter_of


@pytest.fixture
def steps_shown(world, monkeypatch):
    monkeypatch.setattr(interactions, "PATIENCE_SECONDS", 60)
    monkeypatch.setattr(steps_post, "AFTER_SECONDS", 0)
    monkeypatch.setattr(type(adapter_of(world)), "edit_interval", lambda *_: 0.02)
