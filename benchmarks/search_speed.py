"""How long a search takes in a large compartment, alone and beside larger neighbours.

python benchmarks/search_speed.py [--embeddings local] [--postgres URL]
"""

import argparse
import asyncio
import itertools
import random
import secrets
import shutil
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from statistics import median, quantiles

import psycopg
from search_setup import new_scope, new_session
from sqlalchemy import ColumnElement, Table, literal, make_url, select

from bulkhead.gateway.db.handle import CompartmentKey, Handle, now
from bulkhead.gateway.db.queries.transcript import Kind
from bulkhead.gateway.db.tables.compartment import messages, sessions
from bulkhead.gateway.db.tables.search import search_entries, search_postings
from bulkhead.gateway.db.unscoped.database import Database
from bulkhead.gateway.features.installed import SEARCH_SOURCES
from bulkhead.gateway.services.search import Embedder, Search, Skip, open_embedder
from bulkhead.routing.scope import Scope

SESSION_LENGTH = 10
QUERIES = 60
DISTINCT_VECTORS = 500

# Zipf's law, less its first ranks, which in real text are stop words and are not indexed.
WORDS = [f"w{rank}" for rank in range(20, 50_000)]
CUMULATIVE = list(itertools.accumulate(1 / rank for rank in range(20, 50_000)))


def text(chance: random.Random, least: int, most: int) -> str:
    return " ".join(chance.choices(WORDS, cum_weights=CUMULATIVE, k=chance.randint(least, most)))


class Recycler:
    """Hands out a few of a model's vectors again and again, so that filling takes minutes."""

    def __init__(self, model: str, vectors: Sequence[Sequence[float]]) -> None:
        self.model = model
        self._vectors = itertools.cycle(vectors)

    async def embed(self, texts: Sequence[str]) -> list[Sequence[float]]:
        return [next(self._vectors) for _ in texts]

    async def close(self) -> None:
        pass


@contextmanager
def new_database(server: str | None, copy_of: str | None = None) -> Iterator[str | None]:
    """The URL of a database that lasts for this run. `None` is SQLite."""
    if server is None:
        yield None
        return
    name = f"bulkhead_benchmark_{secrets.token_hex(4)}"
    template = make_url(copy_of).database if copy_of else "template0"
    with psycopg.connect(server, autocommit=True) as link:
        link.execute(f"CREATE DATABASE {name} TEMPLATE {template}")
        try:
            yield make_url(server).set(database=name).render_as_string(hide_password=False)
        finally:
            link.execute(f"DROP DATABASE {name} WITH (FORCE)")


def add_messages(db: Database, size: int) -> tuple[Scope, Skip]:
    """Not yet indexed. One session in a hundred has been reset."""
    chance = random.Random(1)
    rows = []
    with db.transaction() as tx:
        scope = new_scope(tx, "measured")
        said = {"kind": Kind.SAID, "person_id": scope.person, "speaker": "Ines", "said_at": now()}
        for thread in range(size // SESSION_LENGTH):
            session = new_session(tx, scope, str(thread))
            rows += [
                {"session_id": session, "turn": turn, "text": text(chance, 3, 21), **said}
                for turn in range(1, SESSION_LENGTH + 1)
            ]
            if thread % 100 == 0:
                tx.scoped(scope).sessions.reset(session, SESSION_LENGTH // 2)
    with db.backend.engine.begin() as connection:
        db.backend.begin(connection, read_only=False)
        connection.info.clear()
        Handle(connection, scope.tenant, scope.compartment.id).insert_many(messages, rows)
    return scope, Skip(session, from_turn=1)


async def index(db: Database, scope: Scope, embedder: Embedder | None) -> None:
    with db.transaction() as tx:
        tx.scoped(scope).search.rebuild.lines(0, 2_000)
    settle(db)  # PostgreSQL plans badly until it has seen what the tables hold.
    started = time.perf_counter()
    entries = await Search(db, None, SEARCH_SOURCES).reindex(CompartmentKey.of(scope))
    print(f"Indexed {entries:,} messages in {time.perf_counter() - started:.0f} s", flush=True)
    if embedder:
        chance = random.Random(0)
        vectors = await embedder.embed([text(chance, 3, 21) for _ in range(DISTINCT_VECTORS)])
        await Search(db, Recycler(embedder.model, vectors), SEARCH_SOURCES).catch_up(
            CompartmentKey.of(scope)
        )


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
            connection.exec_driver_sql("SET LOCAL session_replication_role = replica")  # No checks.
        original = Handle(connection, scope.tenant, scope.compartment.id)
        for table in (sessions, messages, search_entries, search_postings):
            names = table.c.keys()
            rows = select(*(copied(table, name) for name in names)).where(*original.own(table))
            original.run(table.insert().from_select(names, rows))


def settle(db: Database) -> None:
    """What autovacuum would have done, had the rows come over weeks."""
    if db.backend.engine.dialect.name == "postgresql":
        with db.backend.engine.connect().execution_options(isolation_level="AUTOCOMMIT") as link:
            link.exec_driver_sql("SET ROLE NONE")
            link.exec_driver_sql("VACUUM ANALYZE")
        db.backend.engine.dispose()


async def compare(
    databases: Sequence[Database], scope: Scope, skip: Skip, embedder: Embedder | None
) -> None:
    """Each query goes to both databases in turn, so that a busy machine slows them alike."""
    chance = random.Random(2)
    short = [text(chance, 2, 8) for _ in range(QUERIES)]
    commonest = [" ".join(chance.sample(WORDS[:20], 8)) for _ in range(QUERIES)]
    pasted = [text(chance, 5_000, 5_000) for _ in range(QUERIES)]
    cases = [
        ("2 to 8 words, asked for", short, None, False),
        ("2 to 8 words", short, None, True),
        ("8 of the commonest words", commonest, None, True),
        ("5,000 words", pasted, None, True),
    ]
    if embedder:
        cases.append(("2 to 8 words, embeddings", short, embedder, True))
        cases.append(("5,000 words, embeddings", pasted, embedder, True))

    print(f"{'':26}{'alone':>21}{'with neighbours':>21}")
    print(f"{'milliseconds':26}{' median    p95    CPU' * 2}")
    for name, queries, model, automatic in cases:
        timings = {Search(db, model, SEARCH_SOURCES): [] for db in databases}
        for query in [queries[0], *queries]:  # The first warms up.
            found = []
            for search, taken in timings.items():
                wall, cpu = time.perf_counter(), time.process_time()
                hits = await search.find(scope, query, automatic=automatic, skip=skip)
                taken.append((time.perf_counter() - wall, time.process_time() - cpu))
                found.append(hits)
            assert found[0] == found[1], "the neighbours changed a result"
        print(f"{name:26}{''.join(summary(taken[1:]) for taken in timings.values())}", flush=True)


def summary(taken: Sequence[tuple[float, float]]) -> str:
    walls, cpus = zip(*taken, strict=True)
    figures = median(walls), quantiles(walls, n=20)[-1], median(cpus)
    return "".join(f"{seconds * 1000:7.0f}" for seconds in figures)


async def main() -> None:
    parser = argparse.ArgumentParser(description="The time that a search takes.")
    parser.add_argument("--messages", type=int, default=100_000)
    parser.add_argument("--neighbours", type=int, default=10, help="each as large")
    parser.add_argument("--embeddings", help="a value of BULKHEAD_EMBEDDINGS, such as local")
    parser.add_argument("--postgres", help="a superuser's URL; two databases are made and dropped")
    options = parser.parse_args()
    if options.messages < SESSION_LENGTH:
        parser.error(f"--messages is at least {SESSION_LENGTH}")
    embedder = open_embedder(options.embeddings)
    with ExitStack() as stack:
        home = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        url = stack.enter_context(new_database(options.postgres))
        with closing(Database.open(home / "alone", url)) as db:
            scope, skip = add_messages(db, options.messages)
            await index(db, scope, embedder)
        copy = stack.enter_context(new_database(options.postgres, copy_of=url))
        if url is None:
            shutil.copytree(home / "alone", home / "crowded")
        alone = stack.enter_context(closing(Database.open(home / "alone", url)))
        crowded = stack.enter_context(closing(Database.open(home / "crowded", copy)))
        for number in range(1, options.neighbours + 1):
            add_neighbour(crowded, scope, number, options.messages)
        print(f"Neighbours hold {options.neighbours * options.messages:,}", flush=True)
        settle(alone)
        settle(crowded)
        await compare((alone, crowded), scope, skip, embedder)
    if embedder:
        await embedder.close()


if __name__ == "__main__":
    asyncio.run(main())
