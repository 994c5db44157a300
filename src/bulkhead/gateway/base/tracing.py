"""Traces, which are off unless the standard OpenTelemetry variables name a collector."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from urllib.parse import urlsplit

from bulkhead.gateway.base.settings import SettingsError

_ENDPOINTS = ("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", "OTEL_EXPORTER_OTLP_ENDPOINT")
_PROTOCOLS = ("OTEL_EXPORTER_OTLP_TRACES_PROTOCOL", "OTEL_EXPORTER_OTLP_PROTOCOL")
_PROTOCOL = "http/protobuf"


@dataclass(slots=True)
class Span:
    name: str
    details: dict[str, str | int]
    """Ids, counts and configured names. Never what a person, a model or a tool wrote."""
    outcome: str = ""


class Tracer:
    """This one sends nothing."""

    @contextmanager
    def recording(self, span: Span) -> Iterator[None]:
        """What is recorded meanwhile becomes its child. `span` is read at the end."""
        yield

    def close(self) -> None:
        """Send what is left. It blocks."""


def open_tracer() -> Tracer:
    """Raises `SettingsError`."""
    endpoint = _first_set(_ENDPOINTS)
    if not endpoint or _is("OTEL_SDK_DISABLED", "true") or _is("OTEL_TRACES_EXPORTER", "none"):
        return Tracer()
    if not _is_web_address(os.environ[endpoint]):
        raise SettingsError(f"{endpoint}: write a web address, as in http://localhost:4318")
    if (protocol := _first_set(_PROTOCOLS)) and not _is(protocol, _PROTOCOL):
        raise SettingsError(f"{protocol}: Bulkhead sends traces only as {_PROTOCOL}")
    try:
        from bulkhead.gateway.base.otlp import OtlpTracer
    except ModuleNotFoundError:
        raise SettingsError(
            f"{endpoint} is set, and traces need the `tracing` extra: pip install '.[tracing]'"
        ) from None
    return OtlpTracer()


def _first_set(variables: tuple[str, ...]) -> str | None:
    return next((name for name in variables if os.environ.get(name)), None)


def _is(variable: str, value: str) -> bool:
    return os.environ.get(variable, "").strip().lower() == value


def _is_web_address(text: str) -> bool:
    try:
        url = urlsplit(text)
        reachable = bool(url.hostname) and url.port != 0
    except ValueError:
        return False
    return reachable and url.scheme in ("http", "https") and text.split() == [text]
