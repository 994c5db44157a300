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
from bulkhead.gateway.admin.binder import Binder, Wish
from bulkhead.gateway.app.gateway import Gateway
from bulkhead.gateway.base.settings import Settings
from bulkhead.gateway.store.database import Database
from bulkhead.gateway.store.passes import Bearer, PassKind
from bulkhead.gateway.web.console.sessions import COOKIE
from bulkhead.gateway.web.server import build_app
from bulkhead.routing.bindings import Binding
from bulkhead.routing.envelopes import Audience, Readers
from bulkhead.routing.ids import ChannelId
from bulkhead.routing.places import Place, Space

REQUESTS = 9
PAGES = (
    "/routes",
    "/routes?page=40",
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


def fill(db: Database, channels: list[ListedChannel]) -> str:
    """Gives each channel a binding and a compartment. Returns an admin's session."""
    with db.transaction() as tx:
        tenant = tx.tenants.create("measured", SPACE)
        tx.tenants.enrol(tenant.id, SPACE)
        store = tx.tenant(tenant.id)
        store.profiles.save(store.profiles.draft("support"), by="operator")
        binder = Binder(store, tx.tenants.begin_edit(tenant.id))
        for each in channels:
            wish = Wish(
                place=each.place, profile="support", readers=each.readers, channel_name=each.name
            )
            store.bindings.save(binder.bind(Binding(place=each.place), wish))
        return tx.passes.issue(PassKind.SESSION, Bearer(tenant.id, SPACE, ADMIN.id))


async def measure(home: Path, db: Database, count: int) -> None:
    adapter = Crowded(count)
    cookies = {COOKIE: fill(db, adapter.listed)}
    server = TestServer(build_app(Gateway(Settings(home=home), db, [adapter])))
    async with TestClient(server, cookies=cookies, raise_for_status=True) as client:
        print(f"{count:,} bindings, median of {REQUESTS} requests")
        for page in PAGES:
            cpu, wall = [], []
            for _ in range(REQUESTS):
                started = time.process_time(), time.perf_counter()
                body = await (await client.get(f"/console{page}")).read()
                cpu.append(1000 * (time.process_time() - started[0]))
                wall.append(1000 * (time.perf_counter() - started[1]))
            times = f"{median(cpu):5.0f} ms of CPU, {median(wall):5.0f} ms in all"
            print(f"{page:45} {times}, {len(body) / 1000:4.0f} kB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bindings", type=int, default=10_000)
    count = parser.parse_args().bindings
    with tempfile.TemporaryDirectory() as home, closing(Database.open(Path(home))) as db:
        asyncio.run(measure(Path(home), db, count))


if __name__ == "__main__":
    main()
