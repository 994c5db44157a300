"""Measures a turn's cost, start-up and memory, beside nanobot if it is given.

python -m benchmarks.speed [beside] [scale] [in-flight] [endurance] [fleet]
    [--nanobot PATH --rig FOLDER] [--postgres URL]

docs/contributing/performance.md has the method and the result.
"""

import argparse
import asyncio
import importlib
import resource
import statistics
import sys
import time
from pathlib import Path
from types import ModuleType

from benchmarks.speed_fleet import fleet
from benchmarks.speed_setup import PATIENCE, Maker, bulkhead, running

PEOPLE, WARM_UP, TURNS, BURST = 10, 20, 100, 100
STREAMED_TURNS, STREAM_SECONDS = 3, 5
IN_FLIGHT = 1_000
FEW_BINDINGS, MANY_BINDINGS = 10, 10_000
EARLY_TURNS, ALL_TURNS, LONG_TERM_PEOPLE = 2_000, 20_000, 200

Figures = dict[str, float]


async def one_round(rig: ModuleType, make: Maker) -> Figures:
    async with running(rig, make) as gateway:
        await asyncio.sleep(3)  # For whatever it loads after connecting.
        idle = gateway.process.usage().rss_mb
    async with running(rig, make) as gateway:
        people = gateway.people(PEOPLE)
        await gateway.converse(people, 1)
        first_answer = time.monotonic() - gateway.started_at
        cpu_until_then = gateway.process.usage().cpu_seconds
        await gateway.converse(people, WARM_UP - 1)
        cpu, on_the_loop = await gateway.cpu_per_turn(people, TURNS)
        warm = gateway.process.usage().rss_mb
        with gateway.slow_answers(STREAM_SECONDS):
            streamed, _ = await gateway.cpu_per_turn(people, STREAMED_TURNS)
        crowd, began = gateway.people(BURST), time.monotonic()
        for person in crowd:
            await gateway.send(person)
        await gateway.all_answered()
        return {
            "CPU for a warm turn, ms": cpu,
            "of that on the event loop, ms": on_the_loop,
            f"CPU for an answer streamed over {STREAM_SECONDS} s, ms": streamed,
            f"the slowest of {BURST} DMs at once, s": time.monotonic() - began,
            "start to connected, s": gateway.seconds_to_connect,
            "start to the first answer, s": first_answer,
            "CPU until the first answer, s": cpu_until_then,
            "idle memory, MiB": idle,
            "memory after the warm turns, MiB": warm,
        }


async def interleaved(rig: ModuleType, makers: dict[str, Maker], rounds: int) -> None:
    """Each takes its turn in every round, so that a change in the machine's load falls on all."""
    taken: dict[str, list[Figures]] = {name: [] for name in makers}
    for _ in range(rounds):
        for name, make in makers.items():
            taken[name].append(await one_round(rig, make))
    for measure in next(iter(taken.values()))[0]:
        cells, medians = [], []
        for name, figures in taken.items():
            values = [each[measure] for each in figures]
            medians.append(statistics.median(values))
            cells.append(f"{name} {medians[-1]:.2f} ({min(values):.2f} to {max(values):.2f})")
        ratio = f", ratio {medians[0] / medians[1]:.2f}" if len(medians) > 1 else ""
        print(f"{measure}: {', '.join(cells)}{ratio}", flush=True)


async def in_flight(rig: ModuleType) -> None:
    async with running(rig, bulkhead()) as gateway:
        with gateway.model.hold() as gate:
            for person in gateway.people(IN_FLIGHT):
                await gateway.send(person)
            await gateway.process.alive_until(gate.reached(IN_FLIGHT, PATIENCE))
            held = gateway.process.usage().rss_mb
        await gateway.all_answered()
    print(f"{IN_FLIGHT} conversations waiting for the model, MiB: {held:.0f}", flush=True)


async def endurance(rig: ModuleType) -> None:
    async with running(rig, bulkhead()) as gateway:
        people, memory, stored = gateway.people(LONG_TERM_PEOPLE), [], []
        for turns in (EARLY_TURNS, ALL_TURNS):
            await gateway.keep_busy(people, until_asked=turns)
            memory.append(gateway.process.usage().rss_mb)
            stored.append((gateway.process.folder / "bulkhead.db").stat().st_size)
    early, late = memory
    print(f"memory after {EARLY_TURNS} and {ALL_TURNS} turns, MiB: {early:.0f}, {late:.0f}", end="")
    print(f", ratio {late / early:.2f}")
    growth = (stored[1] - stored[0]) / (ALL_TURNS - EARLY_TURNS)
    print(f"stored for a turn, kB: {growth / 1000:.1f}", flush=True)


def main() -> None:
    parts = ["beside", "scale", "in-flight", "endurance", "fleet"]
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", metavar="|".join(parts), help="default: all")
    parser.add_argument("--nanobot", type=Path, help="its command, in an environment of its own")
    parser.add_argument("--rig", type=Path, help="a copy of the doubles that has peer_nanobot.py")
    parser.add_argument("--postgres", metavar="URL", help="for fleet: a server on this machine")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    if not set(options.parts) <= set(parts) or bool(options.nanobot) != bool(options.rig):
        parser.error(f"name any of {', '.join(parts)}, and give --nanobot with --rig")
    if "fleet" in options.parts and not options.postgres:
        parser.error("fleet needs --postgres")
    most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))

    rig, rivals = importlib.import_module("tests.rig"), {"Bulkhead": bulkhead()}
    if options.rig:
        folder = options.rig.resolve()
        sys.path.append(str(folder.parent))
        rig = importlib.import_module(folder.name)
        peer = importlib.import_module(f"{folder.name}.peer_nanobot")
        rivals["nanobot"] = lambda _, chat, model: peer.nanobot(
            options.nanobot.resolve(), model, chat
        )
    sizes = {f"{count} bindings": bulkhead(count) for count in (MANY_BINDINGS, FEW_BINDINGS)}
    runs = {
        "beside": lambda: interleaved(rig, rivals, options.rounds),
        "scale": lambda: interleaved(rig, sizes, options.rounds),
        "in-flight": lambda: in_flight(rig),
        "endurance": lambda: endurance(rig),
    }
    if options.postgres:
        runs["fleet"] = lambda: fleet(rig, options.postgres)
    for part in options.parts or runs:
        asyncio.run(runs[part]())


if __name__ == "__main__":
    main()
