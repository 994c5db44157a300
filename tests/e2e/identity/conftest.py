from types import SimpleNamespace

import pytest

from bulkhead.adapters.discord import interactions
from bulkhead.gateway.operations.tenant_file.apply import apply
from bulkhead.gateway.operations.tenant_file.model import parse_tenant_file
from tests.e2e.conftest import Events
from tests.e2e.world import SUPPORT, TENANT, World
from tests.rig import Discord, Model, Slack, until


@pytest.fixture(autouse=True)
def independent_of_the_machines_speed(monkeypatch):
    monkeypatch.setattr(interactions, "PATIENCE_SECONDS", 60)


@pytest.fixture
async def both(database, tmp_path, monkeypatch):
    """One gateway and one tenant, seen from Slack and from Discord."""
    async with Slack() as slack, Discord() as discord, Model() as model:
        for name, value in (slack.env() | discord.env() | model.env()).items():
            monkeypatch.setenv(name, value)
        events = Events(monkeypatch)
        one, two = (World(c, model, database, tmp_path / "home", events) for c in (slack, discord))
        one._numbers, one._scripts = two._numbers, two._scripts
        text = f"""
            tenant = "{TENANT}"
            spaces = ["{one.space}", "{two.space}"]
            admin_space = "{one.space}"
            profiles.support.persona = "{SUPPORT}"
            bindings = [
                {{ place = "{one.space}/dms", profile = "support" }},
                {{ place = "{two.space}/dms", profile = "support" }},
            ]
        """
        apply(database, parse_tenant_file(text))
        await one.start()
        two.gateway, two.processes = one.gateway, one.processes
        await until(lambda: discord.commands, 10, "the commands to be registered")
        yield SimpleNamespace(slack=one, discord=two)
        await one.stop()
