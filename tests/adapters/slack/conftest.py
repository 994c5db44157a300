import pytest

from tests.adapters.slack.harness import Recorder, adapter_for, running
from tests.rig import Slack


@pytest.fixture
async def slack():
    async with Slack() as double:
        double.settle = 0
        yield double


@pytest.fixture
def ann(slack):
    return slack.add_user("ann")


@pytest.fixture
def adapter(slack):
    return adapter_for(slack)


@pytest.fixture
async def gateway(adapter):
    """Connects the adapter, and records what it hands over."""
    recorder = Recorder()
    async with running(adapter, recorder):
        yield recorder
