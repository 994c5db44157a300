import pytest

import bulkhead.gateway.engine.agent.chat.model  # noqa: F401 (or one first turn would be slow)
from bulkhead.gateway.engine.delivery import steps_post
from bulkhead.gateway.engine.intake.receiver import Intake
from tests.e2e.world import LEGAL, SUPPORT, World
from tests.rig import Discord, Model, Slack

PLATFORMS = {"slack": Slack, "discord": Discord}


class Events:
    """Counts what the adapter hands to the gateway, and changes none of it."""

    def __init__(self, monkeypatch):
        self.under_way = self.commands = 0
        self._begun = set()
        for name in ("message", "change", "command"):
            monkeypatch.setattr(Intake, name, self._counted(getattr(Intake, name)))

    def all_taken_through(self, message_id):
        return message_id in self._begun and not self.under_way

    def _counted(self, handle):
        is_command = handle.__name__ == "command"

        async def counted(intake, event):
            self._begun.add(getattr(event, "id", None))
            self.under_way += 1
            self.commands += is_command
            try:
                return await handle(intake, event)
            finally:
                self.under_way -= 1
                self.commands -= is_command

        return counted


def pytest_generate_tests(metafunc):
    """Each test runs on both platforms, unless it is marked `only("slack")` or the like."""
    if "platform" in metafunc.fixturenames:
        only = metafunc.definition.get_closest_marker("only")
        metafunc.parametrize("platform", only.args if only else PLATFORMS)


@pytest.fixture
async def world(request, platform, database, tmp_path, monkeypatch):
    """A tenant with profiles `support` and `legal`, and its DMs bound. See the `settings` mark."""
    async with PLATFORMS[platform]() as chat, Model() as model:
        for name, value in (chat.env() | model.env()).items():
            monkeypatch.setenv(name, value)
        for wait in ("AFTER_SECONDS", "AFTER_SILENT_SECONDS"):  # A slow machine adds no post.
            monkeypatch.setattr(steps_post, wait, 600)
        mark = request.node.get_closest_marker("settings")
        settings = mark.kwargs if mark else {}
        made = World(chat, model, database, tmp_path / "home", Events(monkeypatch), **settings)
        made.apply(f"""
            staff_roles = {[chat.id] if platform == "discord" else []}
            profiles.support.persona = "{SUPPORT}"
            profiles.legal.persona = "{LEGAL}"
            bindings = [{{ place = "{made.space}/dms", profile = "support" }}]
        """)
        await made.start()
        yield made
        await made.stop()


@pytest.fixture
def member(world):
    return world.person()
