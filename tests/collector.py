"""An OpenTelemetry collector on loopback."""

import pytest
from aiohttp import web
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from tests.rig.server import Server


class Collector(Server):
    def __init__(self):
        self.received = b""

    @property
    def batches(self):
        return ExportTraceServiceRequest.FromString(self.received).resource_spans

    @property
    def spans(self):
        """In the order in which they began."""
        scopes = [scope for batch in self.batches for scope in batch.scope_spans]
        spans = [span for scope in scopes for span in scope.spans]
        return sorted(spans, key=lambda span: span.start_time_unix_nano)

    def env(self):
        return {"OTEL_EXPORTER_OTLP_ENDPOINT": self.url}

    def _routes(self, app):
        app.router.add_post("/v1/traces", self._take)

    async def _take(self, request):
        self.received += await request.read()
        return web.Response()

    async def _hang_up(self):
        pass


@pytest.fixture
async def collector(monkeypatch):
    async with Collector() as made:
        for name, value in made.env().items():
            monkeypatch.setenv(name, value)
        yield made


def details(owner):
    """A span's or a resource's attributes."""
    return {each.key: each.value.string_value or each.value.int_value for each in owner.attributes}
