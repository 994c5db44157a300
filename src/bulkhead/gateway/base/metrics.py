"""What one gateway counts, for Prometheus. Every label's values are listed here."""

from collections.abc import Iterable
from enum import StrEnum

from prometheus_client import (
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    ProcessCollector,
    disable_created_metrics,
)

from bulkhead.routing.decisions import Reason
from bulkhead.routing.ids import Platform

disable_created_metrics()  # type: ignore[no-untyped-call]

_NOT_REFUSALS = (Reason.BOUND, Reason.FIRST_USE, Reason.CHATTER)
_SECONDS = (0.05, 0.25, 1, 2.5, 5, 10, 20, 30, 60, 120, 300, 600)
_CUT_SHORT = ("interrupted", "error")


class Work(StrEnum):
    TURN = "turn"
    MODEL_CALL = "model_call"
    TOOL_CALL = "tool_call"


_OUTCOMES = {
    Work.TURN: ("answered", "stopped", "withheld", "failed", "awaits_approval", "not_started"),
    Work.MODEL_CALL: ("ok",),
    Work.TOOL_CALL: ("ok", "cached", "denied", "failed", "unknown", "awaits_approval"),
}


class Tally:
    """A counter whose series all exist from the start, so that no caller can add one."""

    def __init__(self, counter: Counter, values: Iterable[str]) -> None:
        self._series = {value: counter.labels(value) for value in (*values, "other")}

    def add(self, value: str, amount: float = 1) -> None:
        self._series.get(value, self._series["other"]).inc(amount)


class Metrics:
    def __init__(self) -> None:
        self.registry = CollectorRegistry()
        ProcessCollector(registry=self.registry)
        refusals = [reason for reason in Reason if reason not in _NOT_REFUSALS]
        self.accepted = self._tally("messages", "Messages put in the inbox.", "platform", Platform)
        self.refusals = self._tally("refusals", "Messages turned away.", "reason", refusals)
        self.unrun = self._tally(
            "turns_not_run",
            "Messages that were ended from the inbox.",
            "reason",
            ("stopped", "expired", "quiet", "set_aside"),
        )
        self.posts_given_up = self._counter("posts_given_up", "Posts that could not be made.")
        self.tokens = self._tally("tokens", "Tokens charged.", "kind", ("input", "output"))
        self.unpriced_tokens = self._counter("unpriced_tokens", "Tokens with no known price.")
        self.dollars = self._counter("spend_dollars", "What the priced tokens cost.")
        self.takeovers = self._tally(
            "takeovers", "Work taken from another process.", "of", ("serve", "session")
        )
        self.outcomes: dict[Work, Tally] = {}
        self.seconds: dict[Work, Histogram] = {}
        self.under_way: dict[Work, Gauge] = {}
        for work in Work:
            self._declare(work)

    def _declare(self, work: Work) -> None:
        noun, outcomes = work.replace("_", " "), (*_OUTCOMES[work], *_CUT_SHORT)
        self.outcomes[work] = self._tally(
            f"{work}s", f"How each {noun} ended.", "outcome", outcomes
        )
        self.seconds[work] = Histogram(
            f"bulkhead_{work}_seconds",
            f"How long each {noun} took.",
            buckets=_SECONDS,
            registry=self.registry,
        )
        self.under_way[work] = Gauge(
            f"bulkhead_{work}s_under_way", f"How many {noun}s are running.", registry=self.registry
        )

    def _counter(self, name: str, meaning: str, *labels: str) -> Counter:
        return Counter(f"bulkhead_{name}", meaning, labels, registry=self.registry)

    def _tally(self, name: str, meaning: str, label: str, values: Iterable[str]) -> Tally:
        return Tally(self._counter(name, meaning, label), values)
