"""The way in: find, embed what is new, rebuild."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import replace

from bulkhead.gateway.db.handle import CompartmentKey
from bulkhead.gateway.db.search_index.rebuild import Batch, Id
from bulkhead.gateway.db.search_index.statements import Only
from bulkhead.gateway.db.search_index.vectors import Unembedded
from bulkhead.gateway.db.search_index.view import Filter, Skip
from bulkhead.gateway.db.stores import CompartmentStore
from bulkhead.gateway.db.unscoped.database import Database
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.services.search.embedder import Embedder
from bulkhead.gateway.services.search.embedding import Embedding
from bulkhead.gateway.services.search.meaning import Probe
from bulkhead.gateway.services.search.query import Query
from bulkhead.gateway.services.search.ranking import Hit, SearchSource, candidates_for, rank
from bulkhead.gateway.services.search.scoring import Survey
from bulkhead.routing.scope import Scope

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
        self._catching_up: dict[CompartmentKey, bool] = {}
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
        if limit < 1 or not parsed.terms:
            return []
        limit = min(limit, MOST_HITS)
        model = self._embedding.model if self._embedding else None
        allowed = Filter(inside=scope.inside, skip=skip, only=only, hide_reset=automatic)

        def take_survey(tx: Transaction) -> Survey:
            view = tx.scoped(scope).search.view(allowed)
            return Survey.take(view, parsed, model, candidates_for(limit))

        def ranked(tx: Transaction, survey: Survey, probe: Probe | None) -> list[Hit]:
            return rank(self._sources, tx.scoped(scope), allowed, parsed, survey, probe, limit)

        if self._embedding is None:
            return await self._db.read(lambda tx: ranked(tx, take_survey(tx), None))
        # Two transactions, so that no reader is held while a slow embedder answers.
        probing = self._embedding.probe(parsed.gist)
        survey, probe = await asyncio.gather(self._db.read(take_survey), probing)
        return await self._db.read(lambda tx: ranked(tx, survey, probe))

    async def embed(self, message: str) -> Probe | None:
        """For `recall`. `None` with no embedder, a failing one, or nothing to search for."""
        if self._embedding is None:
            return None
        query = Query.parse(message, automatic=True)
        return await self._embedding.probe(query.gist) if query.terms else None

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
        query = Query.parse(message, automatic=True)
        if not query.terms:
            return []
        allowed = Filter(inside=scope.inside, skip=skip, only=only, hide_reset=True)
        model = probe.model if probe else None
        survey = Survey.take(store.search.view(allowed), query, model, candidates_for(limit))
        return rank(self._sources, store, allowed, query, survey, probe, limit)

    async def catch_up(self, compartment: CompartmentKey) -> None:
        """Embed what has no vector yet. If the embedder fails, that waits for the next call."""
        if self._embedding is None:
            return
        if compartment in self._catching_up:
            self._catching_up[compartment] = True
            return
        try:
            while True:
                self._catching_up[compartment] = False
                embedded = await self._embed_batch(compartment, self._embedding)
                if not embedded and not self._catching_up[compartment]:
                    return
        finally:
            del self._catching_up[compartment]

    async def reindex(self, compartment: CompartmentKey) -> int:
        """Rebuild terms and vectors, and return the number of entries. Search goes on meanwhile."""
        entries = 0
        for source in self._sources:
            entries += await self._rebuild(compartment, source.reindex, "")
        entries += await self._rebuild(compartment, _reindex_lines, 0)
        await self.catch_up(compartment)
        return entries

    async def _embed_batch(self, compartment: CompartmentKey, embedding: Embedding) -> bool:
        model = embedding.model
        batch = await self._db.read(lambda tx: self._unembedded(tx.compartment(compartment), model))
        vectors = await embedding.vectors(batch)
        if not vectors:
            return False
        await self._db.write(
            lambda tx: tx.compartment(compartment).search.vectors.save(model, vectors)
        )
        return True

    def _unembedded(self, store: CompartmentStore, model: str) -> list[Unembedded]:
        batch = store.search.vectors.missing(model, EMBEDDING_BATCH)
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


def _reindex_lines(store: CompartmentStore, after: int, limit: int) -> Batch[int]:
    return store.search.rebuild.lines(after, limit)
