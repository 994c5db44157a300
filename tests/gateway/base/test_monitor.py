"""When traces are on, what is said of a wrong setting, and what bounds a label."""

import asyncio
import subprocess
import sys

import pytest
from opentelemetry import trace

from bulkhead.gateway.base.metrics import Metrics
from bulkhead.gateway.base.settings import SettingsError
from bulkhead.gateway.base.tracing import Span, Tracer, open_tracer
from tests.collector import details

ENDPOINT = "OTEL_EXPORTER_OTLP_ENDPOINT"


def test_a_label_takes_no_value_that_was_not_declared():
    metrics = Metrics()

    metrics.refusals.add("the settlement is 40k")

    assert metrics.registry.get_sample_value("bulkhead_refusals_total", {"reason": "other"}) == 1


def test_with_no_endpoint_nothing_of_opentelemetry_is_loaded():
    program = """
import sys
from bulkhead.gateway.base import metrics, monitor, tracing
with monitor.Monitor(tracing.open_tracer()).watching(metrics.Work.TURN, {}):
    sys.exit("opentelemetry" in sys.modules)
"""
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0


async def test_libraries_cannot_see_the_span_and_the_service_can_be_named(collector, monkeypatch):
    monkeypatch.setenv("OTEL_SERVICE_NAME", "assistants")
    tracer = open_tracer()

    with tracer.recording(Span("turn", {})):
        assert not trace.get_current_span().get_span_context().is_valid
    await asyncio.to_thread(tracer.close)

    assert [span.name for span in collector.spans] == ["turn"]
    assert details(collector.batches[0].resource)["service.name"] == "assistants"


@pytest.mark.parametrize(
    ("name", "value"),
    [("OTEL_SDK_DISABLED", "True"), ("OTEL_TRACES_EXPORTER", "none"), (ENDPOINT, "")],
)
async def test_the_standard_ways_to_switch_it_off(collector, monkeypatch, name, value):
    monkeypatch.setenv(name, value)

    assert type(open_tracer()) is Tracer


@pytest.mark.parametrize(
    ("name", "value"),
    [
        (ENDPOINT, "127.0.0.1:4318"),
        (ENDPOINT, "http://127.0.0.1:port"),
        (ENDPOINT, "http://127.0.0.1/ "),
        ("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", "collector"),
        ("OTEL_EXPORTER_OTLP_PROTOCOL", "grpc"),
    ],
)
async def test_a_wrong_setting_is_named(collector, monkeypatch, name, value):
    monkeypatch.setenv(name, value)

    with pytest.raises(SettingsError, match=name):
        open_tracer()


async def test_without_the_extra_it_says_what_to_install(collector, monkeypatch):
    monkeypatch.delitem(sys.modules, "bulkhead.gateway.base.otlp", raising=False)
    monkeypatch.setitem(sys.modules, "opentelemetry.sdk.trace", None)

    with pytest.raises(SettingsError, match="`tracing` extra"):
        open_tracer()
