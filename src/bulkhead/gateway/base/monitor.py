"""Counts, times and traces one gateway's turns and calls."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field

from bulkhead.gateway.base.metrics import Metrics, Work
from bulkhead.gateway.base.tracing import Span, Tracer


@dataclass(frozen=True, slots=True)
class Monitor:
    tracer: Tracer = field(default_factory=Tracer)
    metrics: Metrics = field(default_factory=Metrics)

    @contextmanager
    def watching(self, work: Work, details: Mapping[str, str | int]) -> Iterator[Span]:
        """Set the span's outcome, unless an exception is to decide it. Only spans get `details`."""
        span, metrics = Span(work.value, dict(details)), self.metrics
        with (
            self.tracer.recording(span),
            metrics.seconds[work].time(),
            metrics.under_way[work].track_inprogress(),
        ):
            try:
                yield span
            except Exception as error:
                if not span.outcome:
                    span.outcome = "error"
                    span.details["error.type"] = type(error).__name__  # Its text may quote someone.
                raise
            finally:
                span.outcome = span.outcome or "interrupted"
                metrics.outcomes[work].add(span.outcome)
