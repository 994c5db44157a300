import pytest

from bulkhead.gateway.base import tasks
from bulkhead.gateway.engine.agent import models
from bulkhead.gateway.engine.delivery import delivery, drafts, sending
from bulkhead.gateway.engine.intake import catch_up
from bulkhead.gateway.engine.turns import draining
from bulkhead.gateway.services.resolution import patience
from tests.e2e.delivery import support


@pytest.fixture(autouse=True)
def short_pauses(monkeypatch, no_real_settings):
    for module in (catch_up, delivery, draining, models, patience, tasks):
        monkeypatch.setattr(module, "backoff", lambda failures: 0.02)
    monkeypatch.setattr(sending, "_LANDING_SECONDS", 0)
    # So that stopping the gateway cuts off whatever is under way, as a crash does.
    monkeypatch.setenv("BULKHEAD_DRAIN_SECONDS", "0")
    # Nothing is streamed unless a test asks for it, however slow the machine.
    monkeypatch.setattr(drafts, "_FIRST_DRAFT_SECONDS", 600)


@pytest.fixture
def streaming(world, short_pauses, monkeypatch):
    monkeypatch.setattr(drafts, "_FIRST_DRAFT_SECONDS", 0.01)
    monkeypatch.setattr(type(support.adapter_of(world)), "edit_interval", lambda *_: 0.02)


@pytest.fixture
def core(monkeypatch):
    """`@core` makes a function the agent core of a test that is marked `own_core`."""
    return lambda answer: monkeypatch.setattr(support.CORE, "behaviour", answer)
