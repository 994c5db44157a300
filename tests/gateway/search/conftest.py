import pytest

from tests.gateway.search.office import Room, ScriptedEmbedder


@pytest.fixture
def room(database):
    return Room.open(database, "legal")


@pytest.fixture
def embedder():
    return ScriptedEmbedder()
