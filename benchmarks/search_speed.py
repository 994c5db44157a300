"""How long a search takes in a large compartment, alone and beside larger neighbours.

python benchmarks/search_speed.py [--database-url postgresql://…/EMPTY_DATABASE]
"""

import argparse
import asyncio
import itertools
import random
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean, median, quantiles

from search_setup import new_scope, new_session
from sqlalchemy import ColumnElement, Table, literal, select

from bulkhead.gateway.memory.search import Search, Skip
from bulkhead.gateway.store.database import Database
from bulkhead.gateway.store.handle import CompartmentKey, Handle
from bulkhead.gateway.store.tables.compartment import messages, sessions
from bulkhead.gateway.store.tables.search import search_entries, search_postings
from bulkhead.gateway.store.transcript import Kind, Line
from bulkhead.routing.scope import Scope

SESSION_LENGTH = 20
QUERIES = 100

# Zipf's law, less its first ranks, which in real text are stop words and are not indexed.
WORDS = [f"w{rank}" for rank in range(20, 50_000)]
CUMULATIVE = list(itertools.accumulate(1 / rank for rank in range(20, 50_000)))


def text(chance: random.Random, words: int) -> str:
    return " ".join(chance.choices(WORDS, cum_weights=CUMULATIVE, k=words))


class InstantEmbedder:
    """Vectors of MiniLM's size that take no time to make, so that only the search is timed."""

    model = "instant"

    def __init__(self) -> None:
        chance = random.Random(0)
        self._vectors = [[chance.gauss() for _ in range(384)] for _ in range(1000)]

    async def embed(self, texts: Sequence[str]) -> list[list[float]]:
        return [random.Random(one).choice(self._vectors) for one in texts]

    async def close(self) -> None:
        pass


def fill(db: Database, size: int) -> tuple[Scope, Skip]:
    """Through the transcript, as turns do. One session in a hundred has been reset."""
    chance = random.Random(1)
    with db.transaction() as tx:
        scope = new_scope(tx, "measured")
    for thread in range(size // SESSION_LENGTH):
        with db.transaction() as tx:
            store, session = tx.scoped(scope), new_session(tx, scope, str(thread))
            for turn in range(1, SESSION_LENGTH + 1):
                line = Line(
                    session=session,
                    turn=turn,
                    kind=Kind.SAID,
                    person=scope.person,
                    speaker="Speaker",
                    text=text(chance, chance.randint(3, 21)),
                )
                store.transcript.add(line)
            if thread % 100 == 0:
                store.sessions.reset(session, SESSION_LENGTH // 2)
    return scope, Skip(session, from_turn=1)


def add_neighbour(db: Database, scope: Scope, number: int, size: int) -> None:
    """A copy of the compartment, so it has every word that is searched for. SQL makes it fast."""
    with db.transaction() as tx:
        neighbour = new_scope(tx, f"neighbour{number}").compartment.id
    shift = number * size * 2

    def copied(table: Table, name: str) -> ColumnElement:
        column = table.c[name]
        if name == "compartment_id":
            return literal(neighbour)
        if name == "session_id" or (table is sessions and name == "id"):
            return column + f"-{number}"
        return column + shift if name in ("id", "message_id", "entry_id") else column

    with db.backend.engine.begin() as connection:
        db.backend.begin(connection, read_only=False)
        if connection.dialect.name == "postgresql":
            connection.exec_driver_sql("SET LOCAL ROLE NONE")  # Row security would stop the copy.
        original = Handle(connection, scope.tenant, scope.compartment.id)
        for table in (sessions, messages, search_entries, search_postings):
            names = table.c.keys()
            rows = select(*(copied(table, name) for name in names)).where(*original.own(table))
            connection.execute(table.insert().from_select(names, rows))


def settle(db: Database) -> None:
    """What autovacuum would have done, had the rows come over weeks."""
    if db.backend.engine.dialect.name == "postgresql":
        with db.backend.engine.connect().execution_options(isolation_level="AUTOCOMMIT") as link:
            link.exec_driver_sql("SET ROLE NONE")
            link.exec_driver_sql("VACUUM ANALYZE")
        db.backend.engine.dispose()


async def report(db: Database, scope: Scope, skip: Skip) -> None:
    settle(db)
    chance = random.Random(2)
    questions = [text(chance, chance.randint(2, 8)) for _ in range(QUERIES)]
    commonest = [" ".join(chance.sample(WORDS[:20], 8)) for _ in range(QUERIES)]
    pasted = [text(chance, 5_000) for _ in range(QUERIES)]
    keyword, hybrid = Search(db, None), Search(db, InstantEmbedder())
    print(f"  {'milliseconds':24} median    p95    CPU")
    for name, search, queries, automatic in (
        ("2 to 8 words", keyword, questions, False),
        ("the same, automatic", keyword, questions, True),
        ("the same, with vectors", hybrid, questions, True),
        ("8 of the commonest", keyword, commonest, True),
        ("5,000 words", keyword, pasted, True),
    ):
        await search.find(scope, queries[0], automatic=automatic, skip=skip)
        walls, cpus = [], []
        for query in queries:
            wall, cpu = time.perf_counter(), time.process_time()
            await search.find(scope, query, automatic=automatic, skip=skip)
            walls.append((time.perf_counter() - wall) * 1000)
            cpus.append((time.process_time() - cpu) * 1000)
        p95 = quantiles(walls, n=20)[-1]
        print(f"  {name:24} {median(walls):6.0f} {p95:6.0f} {fmean(cpus):6.0f}", flush=True)


async def main() -> None:
    parser = argparse.ArgumentParser(description="The time that a search takes.")
    parser.add_argument("--messages", type=int, default=100_000)
    parser.add_argument("--neighbours", type=int, default=10, help="each as large")
    parser.add_argument("--database-url", help="an empty database, and a superuser's login")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        db = Database.open(Path(home), options.database_url)
        with db.transaction(read_only=True) as tx:
            if tx.tenants.all():
                parser.error("the database is not empty")
        wall, cpu = time.perf_counter(), time.process_time()
        scope, skip = fill(db, options.messages)
        wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
        each = 1000 / options.messages
        print(f"Storing a message: {wall * each:.1f} ms wall, {cpu * each:.1f} ms CPU", flush=True)
        await Search(db, InstantEmbedder()).catch_up(CompartmentKey.of(scope))

        print(f"{options.messages:,} messages, and no neighbours")
        await report(db, scope, skip)
        for number in range(1, options.neighbours + 1):
            add_neighbour(db, scope, number, options.messages)
        print(f"The same, and {options.neighbours * options.messages:,} in neighbours")
        await report(db, scope, skip)
        db.close()


if __name__ == "__main__":
    asyncio.run(main())
