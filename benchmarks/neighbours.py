"""How long one compartment's turns wait for another's heavy work, on SQLite.

python benchmarks/neighbours.py [--megabytes 1000] [--bindings 5000]

docs/contributing/performance.md has the method and the result.
"""

import argparse
import asyncio
import importlib
import os
import sqlite3
import sys
import tempfile
import threading
import time
from collections.abc import Awaitable, Iterable, Iterator
from contextlib import closing, contextmanager
from itertools import count
from pathlib import Path
from statistics import median
from types import ModuleType
from typing import Any

from search_speed import compartment_with, text
from speed_setup import ANSWER, BULKHEAD, PATIENCE, Maker, Running, bulkhead, running

from bulkhead.gateway.db.queries.transcript import Kind, Line
from bulkhead.gateway.db.unscoped.database import Database
from bulkhead.routing.scope import Scope

MESSAGES = 10_000
COLUMNS, ROWS = 100, 95
TABLE = "\n".join(
    "| " + " | ".join(cells) + " |"
    for cells in (["head"] * COLUMNS, ["---"] * COLUMNS, *[["123"] * COLUMNS] * ROWS)
)


def add_lines(db: Database, scope: Scope, kind: Kind, texts: Iterable[str]) -> None:
    with db.transaction() as tx:
        store = tx.scoped(scope)
        session = store.sessions.find_or_create(scope.conversation, scope.epoch).id
        for turn, said in enumerate(texts, start=1):
            line = Line(
                session=session, turn=turn, kind=kind, person=scope.person, speaker="a", text=said
            )
            store.transcript.add(line)


def filled(megabytes: int) -> Maker:
    """A second tenant has a compartment of `MESSAGES`, and others full of tools' results."""

    def make(rig: ModuleType, chat: Any, model: Any) -> Any:
        process = bulkhead()(rig, chat, model)
        with closing(Database.open(process.folder)) as db:
            measured = compartment_with(db, "measured", 0)
            add_lines(db, measured, Kind.SAID, (text(12) for _ in range(MESSAGES)))
            results = [text(5_000)] * 1_000
            for number in count(1):
                add_lines(db, compartment_with(db, f"other-{number}", 0), Kind.TOOL, results)
                db.backend.scrub()
                if (size := db.backend.path.stat().st_size) >= megabytes * 1e6:
                    break
        print(f"The database has {size / 1e6:,.0f} MB", flush=True)
        return process

    return make


@contextmanager
def lock_watched(path: Path) -> Iterator[list[float]]:
    """Gives how long each stretch lasted in which the write lock could not be had."""
    stretches, done = [0.0], threading.Event()

    def watch() -> None:
        with closing(sqlite3.connect(path, timeout=0, isolation_level=None)) as connection:
            last_free = time.monotonic()
            while not done.wait(0.005):
                try:
                    connection.executescript("BEGIN IMMEDIATE; ROLLBACK")
                except sqlite3.OperationalError:
                    continue
                stretches.append(time.monotonic() - last_free)
                last_free = time.monotonic()

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield stretches
    finally:
        done.set()
        watcher.join()


async def measure(gateway: Running, name: str, work: Awaitable[object]) -> None:
    (neighbour,), turns = gateway.people(1), []
    began, task = time.monotonic(), asyncio.ensure_future(work)
    with lock_watched(Path(gateway.process.folder, "bulkhead.db")) as stretches:
        while not task.done():
            asked = time.monotonic()
            question = await gateway.chat.dm(neighbour, "What is the plan?")
            await gateway.chat.reply_to(question, PATIENCE, containing=ANSWER, settle=0)
            turns.append(time.monotonic() - asked)
            await asyncio.sleep(1)  # Slack allows a channel one post a second.
    await task
    print(
        f"| {name} | {time.monotonic() - began:.0f} s | {max(stretches):.2f} s "
        f"| {len(turns)} | {median(turns):.2f} s | {max(turns):.2f} s |",
        flush=True,
    )


async def shell(gateway: Running, *arguments: str | Path) -> None:
    env = os.environ | gateway.process.env
    run = await asyncio.create_subprocess_exec(
        BULKHEAD, *arguments, env=env, stdout=asyncio.subprocess.DEVNULL
    )
    if await run.wait():
        raise SystemExit(f"bulkhead {arguments[0]} failed")


async def long_tables(gateway: Running) -> None:
    chat = gateway.chat
    for question in [await chat.dm(person, "A table, please") for person in gateway.people(4)]:
        await chat.reply_to(question, PATIENCE, containing="answer.md")


def tenant_file(bindings: int) -> str:
    head = 'tenant = "large"\nspaces = ["slack:T0002"]\nprofiles.support.persona = "You help."\n'
    return head + "".join(
        f'[[bindings]]\nplace = "slack:T0002/C{number:08}"\nprofile = "support"\n'
        for number in range(bindings)
    )


async def main(megabytes: int, bindings: int, folder: Path) -> None:
    sys.path.append(str(Path(__file__).parents[1]))
    rig = importlib.import_module("tests.rig")
    file, archive = folder / "large.toml", folder / "measured.zip"
    file.write_text(tenant_file(bindings))
    tenant = ("--tenant", "benchmark")
    commands = {
        f"`apply` of {bindings:,} new bindings": ("apply", file),
        "The same, with nothing to change": ("apply", file),
        "Importing a compartment": ("import", "archive", archive, *tenant, "--compartment", "new"),
        "Erasing a compartment": ("erase", *tenant, "--compartment", "new", "--yes"),
    }
    async with running(rig, filled(megabytes)) as gateway:
        gateway.model.respond = lambda prompt: (
            TABLE if "A table" in prompt.texts("user")[-1] else ANSWER
        )
        await gateway.converse(gateway.people(1), 2)
        await shell(gateway, "export", *tenant, "--compartment", "measured", "--out", archive)
        print("| Work | It took | Lock held | Turns | Median turn | Longest turn |")
        await measure(gateway, "Nothing", asyncio.sleep(5))
        await measure(gateway, "Four long tables", long_tables(gateway))
        for name, command in commands.items():
            await measure(gateway, name, shell(gateway, *command))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=1000)
    parser.add_argument("--bindings", type=int, default=5000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(main(options.megabytes, options.bindings, Path(scratch)))
