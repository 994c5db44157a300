"""The features. Each name is a folder here, whose `feature.py` declares it."""

from importlib import import_module

from bulkhead.gateway.contracts.feature import Feature

_NAMES = (
    "memory",
    "files",
    "tools",
    "schedules",
    "usage",
    "accounts",
    "audit",
    "bindings",
    "profiles",
    "blocks",
)
FEATURES: tuple[Feature, ...] = tuple(
    import_module(f"bulkhead.gateway.features.{name}.feature").FEATURE for name in _NAMES
)
