import pytest

from bulkhead.adapters.discord import interactions
from bulkhead.gateway.engine.agent import models
from bulkhead.gateway.engine.delivery import drafts
from bulkhead.gateway.services.tool_servers import connections
from tests.e2e.tools.steps import define, listener, serving
from tests.e2e.tools.tracker import Tracker


@pytest.fixture(autouse=True)
def independent_of_the_machines_speed(monkeypatch, no_real_settings):
    monkeypatch.setattr(interactions, "PATIENCE_SECONDS", 60)
    monkeypatch.setattr(connections, "_PATIENCE_SECONDS", 60)
    monkeypatch.setattr(drafts, "_FIRST_DRAFT_SECONDS", 600)
    monkeypatch.setattr(models, "backoff", lambda failures: 0)
    monkeypatch.setenv("BULKHEAD_DRAIN_SECONDS", "0")


@pytest.fixture
async def tracker(world):
    """Over streamable HTTP, with the profile `ops` that may use it."""
    made = Tracker()
    opened, made.url = listener()
    async with serving(made, opened):
        define(world, made)
        yield made
        await world.stop()
