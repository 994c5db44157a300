"""A command that cannot be carried out says why, and changes nothing."""

import re

from structlog.testing import capture_logs

from bulkhead.gateway.db.errors import StoreUnavailable
from bulkhead.gateway.engine.commands import router
from tests.e2e.commands.steps import set_up
from tests.e2e.routing.steps import slack_only

pytestmark = slack_only


async def test_each_kind_of_failure_has_its_own_words(world, monkeypatch):
    before = set_up(world)

    async def bind():
        return await world.command(world.admin, world.chat.general, "bind", profile="support")

    async def bind_despite(error):
        async def fail(*_, **__):
            raise error

        monkeypatch.setattr(router, "rights_of", fail)
        return await bind()

    world.chat.fail("users.info", 503, times=100)
    unchecked = await bind()
    assert "nothing changed" in unchecked and "users.info" in unchecked

    assert "cannot reach my database" in await bind_despite(StoreUnavailable("it is locked"))

    with capture_logs() as logs:
        faulty = await bind_despite(KeyError("juniper"))
    (trace,) = re.findall(r"trace `(\w+)`", faulty)
    assert "a fault of mine" in faulty and "juniper" not in faulty
    assert [line["event"] for line in logs if line.get("trace") == trace] == ["command failed"]
    assert set_up(world) == before
