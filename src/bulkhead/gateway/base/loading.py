"""Loads a slow library at its first need, while the event loop goes on serving."""

import asyncio
import gc
import importlib
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

T = TypeVar("T")

# One thread, since two that import the same packages in a different order can deadlock.
_LOADER = ThreadPoolExecutor(1, "loading")
_loaded: set[str] = set()


@contextmanager
def lasting_objects() -> Iterator[None]:
    """For large imports, once each. The collector finds little there, and then never looks."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


async def run_loader(load: Callable[[], T]) -> T:
    """For a function that imports what it needs."""
    return await asyncio.get_running_loop().run_in_executor(_LOADER, load)


async def load_module(name: str) -> None:
    """After this, an `import` of it costs nothing."""
    if name not in _loaded:
        await run_loader(lambda: importlib.import_module(name))
        _loaded.add(name)
