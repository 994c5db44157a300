"""test_adding.py runs these on a copy of the source that has the feature."""

from datetime import timedelta

import pytest

from bulkhead.gateway.db.handle import CompartmentKey, Confined, now
from bulkhead.gateway.features.pins.queries import Pins
from bulkhead.gateway.features.pins.tables import pins
from bulkhead.gateway.operations.erasure.retention import OldContent
from bulkhead.gateway.verify import doorways
from tests.archives.zips import entries_of
from tests.e2e.archives.conftest import run  # noqa: F401
from tests.e2e.leaving.steps import confirmed, still_stored
from tests.e2e.world import TENANT
from tests.rig import tool_call

pytestmark = pytest.mark.only("slack")


async def test_a_pin_is_walled_exported_erased_and_imported(world, member, run):  # noqa: F811
    acme, globex = [await world.channel(compartment=name) for name in ("acme", "globex")]
    await world.command(member, acme, "pin", text="pangolin")
    assert (await world.ask(member, acme, "", tool_call("pin_list"))).saw("pangolin")
    assert not (await world.ask(member, globex, "", tool_call("pin_list"))).saw("pangolin")

    await run("export --compartment acme --out acme.zip")
    assert b"pangolin" in entries_of("acme.zip")["teams/acme/pins.jsonl"]
    await run("erase --compartment acme --yes")
    assert not world.stored("pangolin")
    await run("import archive acme.zip")
    assert world.stored("pangolin")

    await confirmed(world, world.admin, globex, "erase", person=f"<@{member.id}>")
    assert not world.stored("pangolin")


@pytest.mark.parametrize("way", ["prompt", "tool"])
async def test_erasing_its_author_takes_the_answers_that_saw_a_pin(world, member, run, way):  # noqa: F811
    acme = await world.channel(compartment="acme")
    await world.send(world.admin, acme, "", "The okapi came first.")
    await world.command(member, acme, "pin", text="pangolin")
    steps = []
    if way == "tool":
        await world.command(world.admin, acme, "pin", text="a newer one")
        steps = [tool_call("pin_list")]
    assert (await world.send(world.admin, acme, "", *steps, "It says pangolin.")).saw("pangolin")
    await run("export --compartment acme --out acme.zip")
    assert b'"pins":["' in entries_of("acme.zip")["teams/acme/runs.jsonl"]

    await confirmed(world, world.admin, acme, "erase", person=f"<@{member.id}>")

    assert still_stored(world, "pangolin", "okapi") == ["okapi"]


async def test_a_pin_expires(world, member):
    await world.command(member, await world.channel(compartment="acme"), "pin", text="pangolin")

    def sweep(before):
        with world.db.transaction() as tx:
            tenant = tx.tenants.named(TENANT).id
            (acme,) = tx.tenant(tenant).compartments.all()
            OldContent(tx.compartment(CompartmentKey(tenant, acme.id))).delete_batch(before)

    sweep(now() - timedelta(days=1))
    assert world.stored("pangolin")
    sweep(now())
    await world.db.scrub()
    assert not world.stored("pangolin")


async def test_verify_sees_its_wall_hold_and_fall(world, run, monkeypatch):  # noqa: F811
    def the_whole_tenants(self, inside, most=None):
        query = pins.select().where(self._db.own(pins)[0])
        return {row.id: row.text for row in self._db.run(query)}

    monkeypatch.setattr(doorways, "_ALWAYS_THOROUGH", 0)
    for name in ("acme", "globex"):
        await world.channel(compartment=name)
    assert ", pin." in await run("verify --compartment acme")
    assert "Every wall held." in await run("verify")

    monkeypatch.setattr(Pins, "readable", the_whole_tenants)
    monkeypatch.setattr(Confined, "_require_walls", lambda store, statement: None)

    assert "(acme) had a pin canary in a tool" in " ".join((await run("verify", status=1)).split())


async def test_verify_sees_a_private_channels_pin_get_out(world, run, monkeypatch):  # noqa: F811
    def the_whole_compartments(self, inside, most=None):
        return {row.id: row.text for row in self._db.find(pins)}

    await world.channel(compartment="acme")
    await world.channel(compartment="acme", kind="private")
    assert "Every wall held." in await run("verify")

    monkeypatch.setattr(Pins, "readable", the_whole_compartments)

    assert "pin canary of a private place" in " ".join((await run("verify", status=1)).split())
