import pytest

from bulkhead.gateway.engine.agent import models
from tests.gateway.agent.asking import Recorder
from tests.rig.providers import Providers


@pytest.fixture
async def model(monkeypatch):
    monkeypatch.setattr(models, "backoff", lambda failures: 0)
    async with Providers() as double:
        for name, value in double.env().items():
            monkeypatch.setenv(name, value)
        yield double


@pytest.fixture
def turn():
    return Recorder()
