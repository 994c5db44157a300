"""How long the console's pages take in a tenant with many bindings.

python benchmarks/console_speed.py [--bindings 10000]
"""

import argparse
import asyncio
import tempfile
import time
from contextlib import closing
from pathlib import Path
from statistics import median

from aiohttp.test_utils import TestClient, TestServer

from bulkhead.adapters.listing import ListedChannel
from bulkhead.adapters.sandbox.adapter import SandboxAdapter
from bulkhead.adapters.sandbox.demo import ADMIN, SPACE
from bulkhead.gateway.app.gateway import Gateway
from bulkhead.gateway.base.settings import Settings
from bulkhead.gateway.db.handle import Handle, now
from bulkhead.gateway.db.queries.console_tokens import Bearer, PassKind
from bulkhead.gateway.db.tables.tenant import bindings, compartments
from bulkhead.gateway.db.unscoped.database import Database
from bulkhead.gateway.web.console.sessions import COOKIE
from bulkhead.gateway.web.server import build_app
from bulkhead.routing.bindings import State, Target
from bulkhead.routing.envelopes import Audience, Readers
from bulkhead.routing.ids import ChannelId
from bulkhead.routing.places import Place, Space

REQUESTS = 5
PAGES = (
    "/routes",
    "/routes?q=client-77",
    f"/routes/place?place={SPACE}/C000077",
    "/refusals",
    "/suggestions",
    "/compartments",
    "/walls",
)


class Crowded(SandboxAdapter):
    """Answers as a platform's adapter does from its cache."""

    def __init__(self, count: int) -> None:
        super().__init__()
        self.listed = [
            ListedChannel(
                place=Place.of_channel(SPACE, ChannelId(f"C{number:06}")),
                name=f"client-{number}",
                readers=Readers(Audience.MEMBERS),
            )
            for number in range(count)
        ]

    async def channels(self, space: Space) -> list[ListedChannel]:
        return self.listed


def binding_row(channel: ListedChannel, profile: str) -> dict[str, object]:
    return {
        "place": str(channel.place),
        "space": str(SPACE),
        "channel": channel.place.channel,
        "state": State.ACTIVE,
        "profile_id": profile,
        "target": Target.FIXED,
        "compartment_id": channel.name,
        "audience": Audience.MEMBERS,
        "closed_in_chat": False,
        "private": False,
        "muted": False,
        "epoch": 1,
    }


def fill(db: Database, channels: list[ListedChannel]) -> str:
    """Gives each channel a binding and a compartment. Returns an admin's session."""
    with db.transaction() as tx:
        tenant = tx.tenants.create("measured", SPACE)
        tx.tenants.enrol(tenant.id, SPACE)
        store = tx.tenant(tenant.id)
        profile = store.profiles.save(store.profiles.draft("support"), by="operator")
        # Row by row, the filling would take longer than the measuring.
        handle = Handle(tx._connection, tenant.id)
        team = {"audience": Audience.MEMBERS, "made_in": str(SPACE), "created_at": now()}
        handle.insert_many(compartments, [team | {"id": c.name, "name": c.name} for c in channels])
        handle.insert_many(bindings, [binding_row(each, profile.id) for each in channels])
        return tx.console_tokens.issue(PassKind.SESSION, Bearer(tenant.id, SPACE, ADMIN.id))


async def measure(home: Path, db: Database, count: int) -> None:
    adapter = Crowded(count)
    cookies = {COOKIE: fill(db, adapter.listed)}
    server = TestServer(build_app(Gateway(Settings(home=home), db, [adapter])))
    async with TestClient(server, cookies=cookies, raise_for_status=True) as client:
        print(f"{count:,} bindings, {REQUESTS} requests a page")
        for page in PAGES:
            cpu = []
            for _ in range(REQUESTS):
                started = time.process_time()
                body = await (await client.get(f"/console{page}")).read()
                cpu.append(1000 * (time.process_time() - started))
            times = f"first {cpu[0]:5.0f}, median {median(cpu):5.0f} ms of CPU"
            print(f"{page:45} {times}, {len(body) / 1000:4.0f} kB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bindings", type=int, default=10_000)
    count = parser.parse_args().bindings
    with tempfile.TemporaryDirectory() as home, closing(Database.open(Path(home))) as db:
        asyncio.run(measure(Path(home), db, count))


if __name__ == "__main__":
    main()
