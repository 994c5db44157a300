"""How long a search takes in a large compartment, and in a small one beside it.

python benchmarks/search_speed.py [--postgres URL]
"""

import argparse
import asyncio
import itertools
import random
import secrets
import tempfile
import time
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from statistics import median, quantiles

import numpy as np
import psycopg
from search_setup import new_scope
from sqlalchemy import make_url

from bulkhead.gateway.db.handle import CompartmentKey
from bulkhead.gateway.db.search_index.passages import AT_ONCE, NewPassage, Passages
from bulkhead.gateway.db.search_index.vectors import Vectors
from bulkhead.gateway.db.unscoped.database import Database
from bulkhead.gateway.features.files.queries import Files
from bulkhead.gateway.services.documents.document import PLAIN, Document
from bulkhead.gateway.services.search import Search
from bulkhead.routing.scope import Scope

QUERIES = 40
DIMENSIONS = 384
FILES, FILE_CHARACTERS = 10, 2_000_000

# Zipf's law, less its first ranks, which in real text are stop words and are not indexed.
WORDS = [f"w{rank}" for rank in range(20, 50_000)]
CUMULATIVE = list(itertools.accumulate(1 / rank for rank in range(20, 50_000)))
CHANCE = random.Random(1)
DICE = np.random.default_rng(1)


def text(words: int) -> str:
    return " ".join(CHANCE.choices(WORDS, cum_weights=CUMULATIVE, k=words))


class RandomEmbedder:
    """It takes no time, so the figures leave out the model's."""

    model = "random"

    async def embed(self, texts: Sequence[str]) -> Sequence[Sequence[float]]:
        return DICE.normal(size=(len(texts), DIMENSIONS)).tolist()

    async def close(self) -> None:
        pass


@contextmanager
def new_database(server: str | None) -> Iterator[str | None]:
    """The URL of a database that lasts for this run. `None` is SQLite."""
    if server is None:
        yield None
        return
    name = f"bulkhead_benchmark_{secrets.token_hex(4)}"
    with psycopg.connect(server, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
        try:
            yield make_url(server).set(database=name).render_as_string(hide_password=False)
        finally:
            connection.execute(f"DROP DATABASE {name} WITH (FORCE)")


def compartment_with(db: Database, name: str, passages: int) -> Scope:
    """Each passage has 90 indexed words, as 1,000 characters of English do, and a vector."""
    sentences = [text(10) for _ in range(50_000 if passages > AT_ONCE else 1_000)]
    with db.transaction() as tx:
        scope = new_scope(tx, name)
    for document in range(passages // AT_ONCE):
        new = [NewPassage(". ".join(CHANCE.choices(sentences, k=9))) for _ in range(AT_ONCE)]
        with db.transaction() as tx:
            Passages(tx.scoped(scope)).add(str(document), "Handbook", new)
            vectors = Vectors(tx.scoped(scope), shared=False)
            missing = vectors.missing(RandomEmbedder.model, AT_ONCE)
            vectors.save(RandomEmbedder.model, {each: DICE.bytes(DIMENSIONS) for each in missing})
    return scope


def size_on_disk(db: Database) -> int:
    with db.backend.engine.connect() as connection:
        if connection.dialect.name == "postgresql":
            return connection.exec_driver_sql(
                "SELECT pg_database_size(current_database())"
            ).scalar()
        pages = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
        return connection.exec_driver_sql(pages).scalar()


async def index_files(db: Database, name: str, texts: Sequence[str]) -> None:
    """As a turn does with its attachments, once they are downloaded and read."""
    before, wall, cpu = size_on_disk(db), time.perf_counter(), time.process_time()
    scope = await db.write(lambda tx: new_scope(tx, name.split()[0]))

    async def with_store(work: Callable):
        return await db.write(lambda tx: work(tx.scoped(scope)))

    def keep(document: Document, store) -> Iterator:
        return Files(store).indexing(Files(store).add(scope, "a.txt", document, 10**9).id)

    for each in texts:
        steps = await with_store(partial(keep, Document(PLAIN, each.encode(), each)))
        while step := await asyncio.to_thread(next, steps, None):
            await with_store(step.store)
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    size, grown = sum(len(each.encode()) for each in texts), size_on_disk(db) - before
    took = f"{wall:.1f} s ({cpu:.1f} s CPU)"
    print(f"{size / 1e6:.0f} MB {name}: {took}, {grown / size:.2f} times on disk", flush=True)


def prose(source: Path | None) -> list[str]:
    size = FILES * FILE_CHARACTERS
    sentences = [f"The {text(4)} is in the {text(4)}." for _ in range(0 if source else 50_000)]
    whole = (
        source.read_text("utf-8") if source else " ".join(CHANCE.choices(sentences, k=size // 50))
    )
    return [whole[start : start + FILE_CHARACTERS] for start in range(0, size, FILE_CHARACTERS)]


def settle(db: Database) -> None:
    """What autovacuum would have done, had the rows come over weeks."""
    if db.backend.engine.dialect.name == "postgresql":
        with db.backend.engine.connect().execution_options(
            isolation_level="AUTOCOMMIT"
        ) as connection:
            connection.exec_driver_sql("SET ROLE NONE")
            connection.exec_driver_sql("VACUUM ANALYZE")
        db.backend.engine.dispose()


async def report(
    name: str, find: Callable[[str], Awaitable], queries: Sequence[str], until=lambda: True
) -> None:
    taken = []
    for query in itertools.cycle(queries):
        wall, cpu = time.perf_counter(), time.process_time()
        await find(query)
        taken.append((time.perf_counter() - wall, time.process_time() - cpu))
        if len(taken) >= len(queries) and until():
            break
    walls, cpus = zip(*taken, strict=True)
    figures = walls[0], cpus[0], median(walls), quantiles(walls, n=20)[-1], median(cpus)
    print(f"{name:34}{''.join(f'{seconds * 1000:8.0f}' for seconds in figures)}", flush=True)


async def measure(db: Database, passages: int, texts: Sequence[str]) -> None:
    def finding(scope: Scope, embedder: RandomEmbedder | None = None) -> Callable:
        search = Search(db, embedder, ())
        return lambda query: search.find_knowledge(CompartmentKey.of(scope), query, ())

    async def write_and_find(query: str) -> None:
        await db.write(lambda tx: Passages(tx.scoped(small)).remove("none"))
        await in_small(query)
        await asyncio.sleep(0.02)

    short = [text(CHANCE.randint(2, 8)) for _ in range(QUERIES)]
    commonest = [" ".join(CHANCE.sample(WORDS[:20], 8)) for _ in range(QUERIES)]
    small = compartment_with(db, "small", AT_ONCE)
    in_small = finding(small)
    print(f"{'milliseconds':34}   first     CPU  median     p95     CPU")
    await report("small, alone", in_small, short)
    await report("small: write, search, pause", write_and_find, short)
    await index_files(db, "alone", texts)
    indexing = asyncio.create_task(index_files(db, "beside searches", texts))
    await report("the same, while another indexes", write_and_find, short, indexing.done)
    await indexing
    large = compartment_with(db, "large", passages)
    settle(db)
    await report("small, beside the large", in_small, short)
    in_large = finding(large)
    await report("large, 2 to 8 words", in_large, short)
    await report("large, 8 of the commonest", in_large, commonest)
    await report("large, 5,000 words", in_large, [text(5_000) for _ in range(QUERIES)])
    await report("large, 2 to 8 words, embeddings", finding(large, RandomEmbedder()), short)


def main() -> None:
    parser = argparse.ArgumentParser(description="The time that indexing and searching take.")
    parser.add_argument("--passages", type=int, default=100_000)
    parser.add_argument("--prose", type=Path, help="20 MB of text, in place of made-up words")
    parser.add_argument("--postgres", help="a superuser's URL; a database is made and dropped")
    options = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as home,
        new_database(options.postgres) as url,
        closing(Database.open(Path(home), url)) as db,
    ):
        asyncio.run(measure(db, options.passages, prose(options.prose)))


if __name__ == "__main__":
    main()
