"""Sends spans to an OpenTelemetry collector. It needs the `tracing` extra.

Neither the provider nor the current span is made OpenTelemetry's global one. The MCP and model
libraries would find them there, export error texts, and pass our trace ids to their servers.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from opentelemetry.context import Context
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.resources import SERVICE_NAME, OTELResourceDetector, Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor
from opentelemetry.trace import StatusCode, set_span_in_context

from bulkhead.gateway.base.tracing import Span, Tracer

_FAILURES = ("failed", "error", "unknown")
_parent: ContextVar[Context | None] = ContextVar("parent_span", default=None)


class OtlpTracer(Tracer):
    def __init__(self) -> None:
        resource = Resource.create({SERVICE_NAME: "bulkhead"}).merge(
            OTELResourceDetector().detect()
        )
        self._provider = TracerProvider(resource=resource, shutdown_on_exit=False)
        self._provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
        self._tracer = self._provider.get_tracer("bulkhead")

    @contextmanager
    def recording(self, span: Span) -> Iterator[None]:
        sent = self._tracer.start_span(span.name, _parent.get() or Context())
        token = _parent.set(set_span_in_context(sent, Context()))
        try:
            yield
        finally:
            _parent.reset(token)
            sent.set_attributes({**span.details, "bulkhead.outcome": str(span.outcome)})
            if span.outcome in _FAILURES:
                sent.set_status(StatusCode.ERROR)
            sent.end()

    def close(self) -> None:
        self._provider.shutdown()
