import pytest

from tests.cli.conftest import model, shell, slack  # noqa: F401
from tests.fleet.machines import Fleet


@pytest.fixture
async def fleet(shell, slack, model, database_url):  # noqa: F811
    async with Fleet(shell, slack, model, database_url) as made:
        yield made
