import pytest

from tests.gateway.memory.team import Team


@pytest.fixture
def team(database):
    return Team.open(database, "acme")
