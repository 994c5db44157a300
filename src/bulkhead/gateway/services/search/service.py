"""The way in: find, embed what is new, rebuild."""

import asyncio
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from bulkhead.gateway.db.handle import CompartmentKey
from bulkhead.gateway.db.search_index.entries import EntryKind
from bulkhead.gateway.db.search_index.passages import Passages, StoredPassage
from bulkhead.gateway.db.search_index.rebuild import Batch, Id
from bulkhead.gateway.db.search_index.rows import IndexRows
from bulkhead.gateway.db.search_index.vectors import Unembedded, Vectors
from bulkhead.gateway.db.stores import CompartmentStore
from bulkhead.gateway.db.unscoped.database import Database
from bulkhead.gateway.services.search.embedder import Embedder
from bulkhead.gateway.services.search.embedding import Embedding
from bulkhead.gateway.services.search.filters import KINDS, Filter, Only, Skip
from bulkhead.gateway.services.search.meaning import Probe
from bulkhead.gateway.services.search.query import Query
from bulkhead.gateway.services.search.ranking import Hit, SearchSource, candidates_for, rank
from bulkhead.gateway.services.search.snapshots import Snapshots
from bulkhead.routing.places import Place
from bulkhead.routing.scope import Scope

if TYPE_CHECKING:
    from bulkhead.gateway.services.search.scoring import Scored

MOST_HITS = 200
EMBEDDING_BATCH = 32
REBUILD_BATCH = 200
# SQLite keeps no queue for its write lock, so a server gets it only in a gap between batches.
_REBUILD_PAUSE_SECONDS = 0.03


class Search:
    def __init__(
        self, db: Database, embedder: Embedder | None, sources: Sequence[SearchSource]
    ) -> None:
        self._db = db
        self._sources = sources
        self._embedding = Embedding(embedder) if embedder else None
        self._snapshots = Snapshots()
        self._catching_up: dict[object, bool] = {}
        """Where a catch-up is under way, and whether another was asked for meanwhile."""

    async def find(
        self,
        scope: Scope,
        query: str,
        *,
        limit: int = 10,
        automatic: bool = False,
        skip: Skip | None = None,
        only: Only | None = None,
    ) -> list[Hit]:
        """Best first. `automatic` leaves out weak matches, and what was said before a `reset`."""
        parsed = Query.parse(query, automatic=automatic)
        allowed = Filter(inside=scope.inside, kinds=KINDS[only], skip=skip, hide_reset=automatic)
        probe = await self._probe(parsed)
        return await self._db.read(
            lambda tx: self._hits(tx.scoped(scope), allowed, parsed, probe, limit)
        )

    async def find_knowledge(
        self,
        compartment: CompartmentKey,
        query: str,
        collections: Collection[str],
        limit: int = 10,
        inside: Collection[Place] = (),
    ) -> list[StoredPassage]:
        """In the compartment's own and in these collections, ranked together. Best first."""
        parsed = Query.parse(query, automatic=False)
        probe = await self._probe(parsed)
        return await self._db.read(
            lambda tx: self._passages(
                tx.compartment(compartment), inside, collections, parsed, probe, limit
            )
        )

    async def embed(self, message: str) -> Probe | None:
        """For `recall`. `None` with no embedder, a failing one, or nothing to search for."""
        return await self._probe(Query.parse(message, automatic=True)) if self._embedding else None

    def recall(
        self,
        store: CompartmentStore,
        scope: Scope,
        message: str,
        probe: Probe | None,
        *,
        limit: int,
        skip: Skip | None = None,
        only: Only | None = None,
    ) -> list[Hit]:
        """As an `automatic` find, inside the caller's transaction."""
        if skip and self._holds_only(store, skip):
            return []
        allowed = Filter(inside=scope.inside, kinds=KINDS[only], skip=skip, hide_reset=True)
        return self._hits(store, allowed, Query.parse(message, automatic=True), probe, limit)

    def recall_knowledge(
        self,
        store: CompartmentStore,
        scope: Scope,
        message: str,
        probe: Probe | None,
        collections: Collection[str],
        limit: int,
    ) -> list[StoredPassage]:
        """As `find_knowledge`, without weak matches, inside the caller's transaction."""
        query = Query.parse(message, automatic=True)
        return self._passages(store, scope.inside, collections, query, probe, limit)

    async def catch_up(self, compartment: CompartmentKey) -> None:
        """Embed what has no vector yet, here and then in the tenant's collections.

        If the embedder fails, that waits for the next call.
        """
        if self._embedding:
            await self._embed_all(compartment, self._embedding, shared=False)
            await self._embed_all(compartment, self._embedding, shared=True)

    async def reindex(self, compartment: CompartmentKey) -> int:
        """Rebuild terms and vectors, and return the number of entries. Search goes on meanwhile."""
        entries = 0
        for source in self._sources:
            entries += await self._rebuild(compartment, source.reindex, "")
        entries += await self._rebuild(compartment, _reindex_lines, 0)
        for shared in (False, True):
            entries += await self._rebuild(compartment, partial(_reindex_passages, shared), 0)
        await self.catch_up(compartment)
        return entries

    def _holds_only(self, store: CompartmentStore, skip: Skip) -> bool:
        """A young compartment's whole past is in the prompt, and needs no snapshot."""
        index = IndexRows(store, None, None)
        if self._snapshots.has(index):
            return False
        return not index.has_any_besides(skip.session, skip.from_turn)

    async def _probe(self, query: Query) -> Probe | None:
        if self._embedding is None or not query.terms:
            return None
        return await self._embedding.probe(query.pieces())

    def _hits(
        self,
        store: CompartmentStore,
        allowed: Filter,
        query: Query,
        probe: Probe | None,
        limit: int,
    ) -> list[Hit]:
        if limit < 1:
            return []
        limit = min(limit, MOST_HITS)
        best = self._best(store, allowed, query, probe, candidates_for(query, limit))
        return rank(self._sources, store, allowed.inside, query, best)[:limit] if best else []

    def _passages(
        self,
        store: CompartmentStore,
        inside: Collection[Place],
        collections: Collection[str],
        query: Query,
        probe: Probe | None,
        limit: int,
    ) -> list[StoredPassage]:
        allowed = Filter(inside=inside, kinds=[EntryKind.KNOWLEDGE], collections=set(collections))
        ids = [one.entry for one in self._best(store, allowed, query, probe, min(limit, MOST_HITS))]
        found: dict[int, StoredPassage] = {}
        for collection in (None, *allowed.collections):
            lacking = set(ids) - found.keys()
            found |= {each.id: each for each in Passages(store, collection).by_id(lacking, inside)}
        return [found[entry] for entry in ids if entry in found]

    def _best(
        self, store: CompartmentStore, allowed: Filter, query: Query, probe: Probe | None, most: int
    ) -> list["Scored"]:
        if most < 1 or not query.terms:
            return []
        # NumPy is slow to import, so it waits for the first search.
        from bulkhead.gateway.services.search import scoring, visible

        model = self._embedding.model if self._embedding else None
        indexes = [IndexRows(store, each, model) for each in (None, *allowed.collections)]
        snapshots = [self._snapshots.of(index) for index in indexes]
        seen = visible.Visible(snapshots, allowed, store.search.resets)
        return scoring.best(seen, query, probe, most)

    async def _embed_all(
        self, compartment: CompartmentKey, embedding: Embedding, *, shared: bool
    ) -> None:
        owner = compartment.tenant if shared else compartment
        if owner in self._catching_up:
            self._catching_up[owner] = True
            return
        try:
            while True:
                self._catching_up[owner] = False
                embedded = await self._embed_batch(compartment, embedding, shared=shared)
                if not embedded and not self._catching_up[owner]:
                    return
        finally:
            del self._catching_up[owner]

    async def _embed_batch(
        self, compartment: CompartmentKey, embedding: Embedding, *, shared: bool
    ) -> bool:
        model = embedding.model
        batch = await self._db.read(
            lambda tx: self._unembedded(tx.compartment(compartment), model, shared=shared)
        )
        vectors = await embedding.vectors(batch)
        if not vectors:
            return False
        await self._db.write(
            lambda tx: Vectors(tx.compartment(compartment), shared=shared).save(model, vectors)
        )
        return True

    def _unembedded(self, store: CompartmentStore, model: str, *, shared: bool) -> list[Unembedded]:
        batch = Vectors(store, shared=shared).missing(model, EMBEDDING_BATCH)
        texts: dict[str, str] = {}
        if records := [one.record for one in batch if one.record]:
            for source in self._sources:
                texts |= source.texts(store, records)
        return [
            replace(one, text=texts.get(one.record, "")) if one.record else one for one in batch
        ]

    async def _rebuild(
        self,
        compartment: CompartmentKey,
        step: Callable[[CompartmentStore, Id, int], Batch[Id]],
        after: Id,
    ) -> int:
        async def batch_after(last: Id) -> Batch[Id]:
            return await self._db.write(
                lambda tx: step(tx.compartment(compartment), last, REBUILD_BATCH)
            )

        batch = await batch_after(after)
        entries = batch.entries
        while batch.resume_after is not None:
            await asyncio.sleep(_REBUILD_PAUSE_SECONDS)
            batch = await batch_after(batch.resume_after)
            entries += batch.entries
        return entries


def _reindex_passages(shared: bool, store: CompartmentStore, after: int, limit: int) -> Batch[int]:
    return store.search.rebuild.passages(after, limit, shared=shared)


def _reindex_lines(store: CompartmentStore, after: int, limit: int) -> Batch[int]:
    return store.search.rebuild.lines(after, limit)
