import pytest

from tests.adapters.discord.harness import started
from tests.rig import Discord


@pytest.fixture
async def chat():
    async with Discord() as double:
        yield double


@pytest.fixture
async def bot(chat):
    async with started(chat) as running:
        await running.connected()
        yield running


@pytest.fixture
def ann(chat):
    return chat.add_user("ann")
