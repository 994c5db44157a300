import pytest

from tests.e2e.clients.steps import new_client


@pytest.fixture
async def reviewed(world):
    return await new_client(world, "acme", review="on")


@pytest.fixture
async def attended(world):
    return await new_client(world, "acme", handoff="on")
