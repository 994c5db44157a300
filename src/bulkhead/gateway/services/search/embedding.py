"""Calls the embedder, in such a way that its failure is never a search's failure."""

import asyncio
from collections.abc import Sequence
from statistics import fmean

import structlog

from bulkhead.gateway.db.search_index.vectors import Unembedded
from bulkhead.gateway.services.search.embedder import Embedder, TextRefused
from bulkhead.gateway.services.search.meaning import Probe, cosines, pack

QUERY_SECONDS = 2.0
_PIECES_IN_THAT_TIME = 8
BATCH_SECONDS = 60.0
_MOST_CHARACTERS = 2_000

# Texts on subjects that seldom come up. They show what "unrelated" scores with this model.
DECOYS = (
    "Basalt columns form as lava cools and cracks.",
    "The bishop moves along diagonals.",
    "Lichens grow slowly on north-facing walls.",
    "A sonnet has fourteen lines.",
    "Neptune's largest moon orbits backwards.",
    "Barrels were once bound with willow hoops.",
)

log = structlog.get_logger()


class Embedding:
    def __init__(self, embedder: Embedder) -> None:
        self.model = embedder.model
        self._embedder = embedder
        self._decoys: list[bytes] = []

    async def probe(self, pieces: Sequence[str]) -> Probe | None:
        """`None` if the embedder is down or slow."""
        try:
            async with asyncio.timeout(QUERY_SECONDS * (1 + len(pieces) // _PIECES_IN_THAT_TIME)):
                vectors = await self._embed(pieces)
                if not self._decoys or len(self._decoys[0]) != len(vectors[0]):
                    self._decoys = await self._embed(DECOYS)
            return Probe(vectors, max(fmean(cosines(each, self._decoys)) for each in vectors))
        except Exception as error:
            self._log_failure("search", error)
            return None

    async def vectors(self, batch: Sequence[Unembedded]) -> dict[Unembedded, bytes | None] | None:
        """`None` if the embedder is down or slow."""
        try:
            async with asyncio.timeout(BATCH_SECONDS):
                made = await self._embed_what_it_takes([one for one in batch if one.text.strip()])
        except Exception as error:
            self._log_failure("catch_up", error)
            return None
        return {one: made.get(one) for one in batch}

    async def _embed_what_it_takes(self, batch: Sequence[Unembedded]) -> dict[Unembedded, bytes]:
        """Halves a refused batch, so that one bad text cannot hold up all the others for good."""
        if not batch:
            return {}
        texts = [one.text for one in batch]
        try:
            return dict(zip(batch, await self._embed(texts), strict=True))
        except TextRefused:
            if len(batch) == 1:
                await self._embed(DECOYS[:1])  # If it refuses this too, it is simply broken.
                log.warning("embedding_refused", model=self.model, entry=batch[0].entry)
                return {}
        half = len(batch) // 2
        first = await self._embed_what_it_takes(batch[:half])
        return first | await self._embed_what_it_takes(batch[half:])

    async def _embed(self, texts: Sequence[str]) -> list[bytes]:
        # A lone surrogate, which an event can carry, cannot be sent or tokenised.
        clean = [text[:_MOST_CHARACTERS].encode(errors="replace").decode() for text in texts]
        return [pack(vector) for vector in await self._embedder.embed(clean)]

    def _log_failure(self, during: str, error: Exception) -> None:
        # The type alone, since a server's error may quote the text.
        log.warning("embedder_failed", model=self.model, during=during, error=type(error).__name__)
