"""What a tool server's program keeps between starts, such as the packages of `npx` and `uvx`.

Each compartment has its own for each server, since whoever writes a cache chooses what runs.
"""

import asyncio
import os
import shutil
import stat
import time
from contextlib import suppress
from functools import partial
from pathlib import Path

from bulkhead.gateway.db.handle import CompartmentKey
from bulkhead.gateway.db.unscoped.database import Database
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.routing.ids import CompartmentId, TenantId

_CACHES = "tool-caches"
_UNUSED_SECONDS = 30 * 24 * 3600


def open_cache(home: Path, compartment: CompartmentKey, server: str) -> Path:
    folder = _caches_of(home, compartment) / server
    (home / _CACHES).mkdir(mode=0o700, parents=True, exist_ok=True)
    folder.mkdir(parents=True, exist_ok=True)
    folder.touch()
    return folder.resolve()


def remove_caches(home: Path, compartment: CompartmentKey) -> None:
    _remove(_caches_of(home, compartment))


async def sweep_caches(db: Database, home: Path) -> None:
    """Every process must, since an erasure may have been made on another machine."""
    for folder in await asyncio.to_thread(lambda: list((home / _CACHES).glob("*/*"))):
        owner = CompartmentKey(TenantId(folder.parent.name), CompartmentId(folder.name))
        exists = await db.read(partial(_exists, owner))
        with suppress(OSError):
            await asyncio.to_thread(_remove_unused if exists else _remove, folder)


def _caches_of(home: Path, compartment: CompartmentKey) -> Path:
    return home / _CACHES / compartment.tenant / compartment.id


def _exists(compartment: CompartmentKey, tx: Transaction) -> bool:
    return bool(tx.tenant(compartment.tenant).compartments.by_id([compartment.id]))


def _remove_unused(caches: Path) -> None:
    for cache in caches.iterdir():
        if cache.stat().st_mtime < time.time() - _UNUSED_SECONDS:
            _remove(cache)


def _remove(folder: Path) -> None:
    # Some programs, as Go does, make their folders read-only.
    for parent, names, _ in os.walk(folder):
        for inner in (Path(parent, name) for name in names):
            if not inner.is_symlink():
                with suppress(OSError):
                    inner.chmod(stat.S_IRWXU)
    shutil.rmtree(folder, ignore_errors=True)
