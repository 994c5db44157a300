"""`/metrics`: what a process has counted, how it stands now, and the database's queue."""

import asyncio
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass

from aiohttp import web
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, Metric, generate_latest
from prometheus_client.core import GaugeMetricFamily

from bulkhead.adapters.protocol import Adapter
from bulkhead.gateway.app.gateway import Gateway
from bulkhead.gateway.base.metrics import Metrics
from bulkhead.gateway.db.errors import StoreUnavailable
from bulkhead.gateway.db.handle import now
from bulkhead.gateway.db.queries.backlog import Backlog, read_backlog
from bulkhead.gateway.db.unscoped.database import Database

_PATIENCE_SECONDS = 3
"""Prometheus gives a scrape ten."""
_ROLES = ("serve", "waiting", "worker")

GAUGES = {
    "role": ("1 for what this process is: `serve`, `waiting` or `worker`.", "role"),
    "database_up": ("1 if the queue could be read.", ""),
    "platform_connected": ("1 while it is connected.", "platform"),
    "tool_connections": ("Connections to tool servers.", ""),
    "queue_depth": ("Open messages, of all processes.", "stage"),
    "queue_age_seconds": ("The age of the oldest of them.", "stage"),
}
"""What each scrape measures, with its meaning and its label."""


def install(app: web.Application, db: Database, gateway: Gateway | None) -> None:
    """A `serve` that waits to take over has no gateway."""
    app.router.add_get("/metrics", _Page(db, gateway).get)


@dataclass(frozen=True, slots=True)
class _Snapshot:
    metrics: list[Metric]

    def collect(self) -> Iterable[Metric]:
        return self.metrics


class _Page:
    def __init__(self, db: Database, gateway: Gateway | None) -> None:
        self._db = db
        self._gateway = gateway
        self._counted = gateway.runtime.monitor.metrics if gateway else Metrics()
        self._reading: asyncio.Task[dict[str, Backlog] | None] | None = None

    async def get(self, _request: web.Request) -> web.Response:
        standing, backlog = await asyncio.gather(self._standing(), self._backlog())
        snapshot = _Snapshot([*self._counted.registry.collect(), *standing, *_queue(backlog)])
        headers = {"Content-Type": CONTENT_TYPE_PLAIN_0_0_4}
        return web.Response(body=generate_latest(snapshot), headers=headers)

    async def _standing(self) -> list[Metric]:
        if self._gateway is None:
            return [_role("waiting")]
        runtime = self._gateway.runtime
        connected = {name: await _is_connected(each) for name, each in runtime.adapters.items()}
        return [
            _role("worker" if self._gateway.is_worker else "serve"),
            _gauges("platform_connected", connected.items()),
            _gauge("tool_connections", runtime.connections.count),
        ]

    async def _backlog(self) -> dict[str, Backlog] | None:
        """Scrapes share one query, so that a flood or a hung database takes up only one reader."""
        if self._reading is None or self._reading.done():
            self._reading = asyncio.create_task(self._read())
        with suppress(TimeoutError):
            return await asyncio.wait_for(asyncio.shield(self._reading), _PATIENCE_SECONDS)
        return None

    async def _read(self) -> dict[str, Backlog] | None:
        with suppress(StoreUnavailable):
            return await self._db.read(read_backlog)
        return None


async def _is_connected(adapter: Adapter) -> bool:
    """A worker's adapter may have to ask its platform."""
    with suppress(TimeoutError):
        return await asyncio.wait_for(adapter.is_connected(), _PATIENCE_SECONDS)
    return False


def _queue(backlog: dict[str, Backlog] | None) -> Iterator[Metric]:
    """What is unknown is left out, since a zero would say that nothing waits."""
    yield _gauge("database_up", backlog is not None)
    if backlog:
        depths = [(stage, each.messages) for stage, each in backlog.items()]
        ages = [(stage, _age(each)) for stage, each in backlog.items()]
        yield _gauges("queue_depth", depths)
        yield _gauges("queue_age_seconds", ages)


def _age(backlog: Backlog) -> float:
    """A platform's clock may be ahead of ours."""
    return max((now() - backlog.since).total_seconds(), 0) if backlog.since else 0


def _role(role: str) -> Metric:
    return _gauges("role", [(r, r == role) for r in _ROLES])


def _gauge(name: str, value: float) -> Metric:
    meaning, _ = GAUGES[name]
    return GaugeMetricFamily(f"bulkhead_{name}", meaning, value=value)


def _gauges(name: str, values: Iterable[tuple[str, float]]) -> Metric:
    meaning, label = GAUGES[name]
    family = GaugeMetricFamily(f"bulkhead_{name}", meaning, labels=[label])
    for key, value in values:
        family.add_metric([key], value)
    return family
