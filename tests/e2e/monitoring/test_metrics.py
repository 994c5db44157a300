"""`/metrics` says what happened, in series that nobody can add to."""

import asyncio
import re
import threading
from collections import Counter
from contextlib import AsyncExitStack
from pathlib import Path

import pytest
from aiohttp.test_utils import TestServer

from bulkhead.gateway.db.errors import StoreUnavailable
from bulkhead.gateway.db.queries import backlog
from bulkhead.gateway.operations.tenant_file.apply import apply
from bulkhead.gateway.operations.tenant_file.model import parse_tenant_file
from bulkhead.gateway.web import metrics
from bulkhead.gateway.web.server import status_app
from tests.databases import on_postgres_too
from tests.e2e.tools.steps import client, slack_only
from tests.rig import Answer, Failure, tool_call
from tests.scraping import scrape

pytestmark = slack_only

MANUAL = Path(__file__).parents[3] / "docs/reference/metrics.md"


class Scraper:
    def __init__(self, addresses):
        self._addresses = addresses

    async def front(self):
        return await scrape(self._addresses[0])

    async def summed(self):
        """Over `serve` and its workers, if the tests run with any."""
        total = Counter()
        for address in self._addresses:
            total.update(await scrape(address))
        return total


@pytest.fixture
async def scraper(world):
    async with AsyncExitStack() as stack:
        apps = [status_app(each.state, world.db, each) for each in world.processes]
        servers = [await stack.enter_async_context(TestServer(app)) for app in apps]
        yield Scraper([str(server.make_url("")) for server in servers])


@pytest.mark.settings(model="openai-chat:gpt-4o")
async def test_it_counts_turns_calls_refusals_and_spend(world, member, scraper):
    room, unbound = await world.channel(), await world.channel(None)
    listing = Answer(tool_calls=[("file_list", {})], usage=(1_000, 100))
    await world.send(member, room, "list", listing, Answer("None.", usage=(3_000, 200)))
    await world.send(member, room, "fail", Failure(400))
    await world.send(member, unbound)

    seen = await scraper.summed()

    assert seen["messages_total:slack"] == seen["turn_seconds_count"] == 2
    assert seen["turns_total:answered"] == seen["turns_total:failed"] == 1
    assert seen["turn_seconds_sum"] > seen["model_call_seconds_sum"] > 0
    assert seen["model_calls_total:ok"] == 2 and seen["model_calls_total:error"] >= 1
    assert seen["tool_calls_total:ok"] == seen["refusals_total:unbound"] == 1
    assert (seen["tokens_total:input"], seen["tokens_total:output"]) == (4_000, 300)
    assert seen["spend_dollars_total"] == pytest.approx(0.013)
    assert seen["platform_connected:slack"] == len(world.processes)
    assert seen["role:serve"] == 1
    assert not any(value for series, value in seen.items() if series.endswith(":other"))


async def test_series_do_not_grow_with_tenants_messages_models_or_tools(world, scraper):
    before = await scraper.summed()
    for number in range(3):
        other = f'tenant = "other{number}"\nspaces = ["slack:T900{number}"]'
        apply(world.db, parse_tenant_file(other))
        world.apply(f'profiles.p{number} = {{ persona = "Hi.", model = "openai-chat:m{number}" }}')
        room = await world.channel(f"p{number}", compartment=f"client{number}")
        await world.ask(world.person(), room, "hello", tool_call(f"made_up_{number}"))

    after = await scraper.summed()

    assert after["turns_total:answered"] == after["tool_calls_total:denied"] == 3
    assert after["unpriced_tokens_total"] > 0
    assert after.keys() == before.keys()


async def test_the_queue_tells_a_backlog_from_a_wait_for_approval(
    world, member, tracker, scraper, monkeypatch
):
    room, dm = await client(world, "acme"), await world.dm(member)
    await world.send(member, room, "refund it", tool_call("tracker_refund", ticket="T-1"))
    parked = await scraper.front()
    assert parked["queue_depth:awaits_approval"] == 1
    assert parked["queue_depth:waiting"] == parked["queue_age_seconds:waiting"] == 0

    with world.model.hold() as gate:
        for _ in range(2):
            await world.say(member, dm)
        await gate.reached(timeout=60)
        await world.heard()
        busy, summed = await scraper.front(), await scraper.summed()
        monkeypatch.setattr(backlog, "MOST_ROWS", 2)
        capped = await scraper.front()
    await world.settled()

    assert busy["queue_depth:waiting"] == 2
    assert busy["queue_age_seconds:awaits_approval"] > busy["queue_age_seconds:waiting"]
    assert summed["turns_under_way"] == summed["tool_connections"] == 1
    assert summed["turns_total:awaits_approval"] == summed["tool_calls_total:awaits_approval"] == 1
    assert sum(capped[f"queue_depth:{stage}"] for stage in backlog.STAGES) == 2
    assert (await scraper.front())["queue_depth:waiting"] == 0


async def test_a_stopped_turn_is_counted_and_another_gateway_starts_at_nothing(
    world, member, scraper
):
    dm = await world.dm(member)
    with world.model.hold() as gate:
        await world.say(member, dm)
        await gate.reached(timeout=60)
        await world.command(member, dm, "stop")
        await world.settled()
    seen = await scraper.summed()
    assert seen["turns_total:interrupted"] == seen["turns_not_run_total:stopped"] == 1
    assert seen["messages_total:slack"] == 1 and seen["turns_under_way"] == 0

    await world.restart()

    registry = world.gateway.runtime.monitor.metrics.registry
    assert registry.get_sample_value("bulkhead_messages_total", {"platform": "slack"}) == 0


@on_postgres_too
async def test_it_answers_while_the_database_hangs_and_asks_it_once(scraper, monkeypatch):
    asked, released = [], threading.Event()

    def hang(tx):
        asked.append(tx)
        released.wait(60)
        raise StoreUnavailable("gone")

    assert (await scraper.front())["database_up"] == 1
    monkeypatch.setattr(metrics, "read_backlog", hang)
    monkeypatch.setattr(metrics, "_PATIENCE_SECONDS", 0.05)

    pages = [*await asyncio.gather(scraper.front(), scraper.front()), await scraper.front()]
    assert len(asked) <= 1
    released.set()
    pages.append(await scraper.front())

    for page in pages:
        assert page["database_up"] == 0 and page["platform_connected:slack"] == 1
        assert "queue_depth:waiting" not in page


@on_postgres_too
async def test_the_manual_names_every_metric_and_no_other(scraper):
    def family(name):
        return re.sub(r"_(bucket|count|sum)$", "", name.partition(":")[0])

    served = {family(name) for name in await scraper.front() if not name.startswith("process_")}

    assert set(map(family, re.findall(r"bulkhead_(\w+)", MANUAL.read_text()))) == served
