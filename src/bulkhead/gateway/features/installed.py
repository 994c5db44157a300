"""The features. Each name is a folder here, whose `feature.py` declares it."""

from importlib import import_module
from importlib.util import find_spec

from bulkhead.gateway.contracts.feature import Feature

_NAMES = (
    "memory",
    "files",
    "tools",
    "schedules",
    "usage",
    "feedback",
    "accounts",
    "audit",
    "bindings",
    "profiles",
    "blocks",
    "voice",
    "staff",
    "workbench",
    "knowledge",
)


def _load(name: str) -> Feature:
    folder = f"bulkhead.gateway.features.{name}"
    if find_spec(f"{folder}.tables"):
        import_module(f"{folder}.tables")  # So that no table waits for its first use.
    feature: Feature = import_module(f"{folder}.feature").FEATURE
    return feature


FEATURES: tuple[Feature, ...] = tuple(_load(name) for name in _NAMES)
CONTEXT_SOURCES = tuple(source for feature in FEATURES for source in feature.context)
SEARCH_SOURCES = tuple(source for feature in FEATURES for source in feature.search)
HOOKS = tuple(feature.hooks for feature in FEATURES if feature.hooks)
LEAVING = tuple(feature.leaving for feature in FEATURES if feature.leaving)
(FILE_STORE,) = (feature.file_store for feature in FEATURES if feature.file_store)
