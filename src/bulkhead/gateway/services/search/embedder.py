"""What search needs of an embedding model."""

from collections.abc import Sequence
from typing import Protocol

Vector = Sequence[float]


class TextRefused(Exception):
    """The model is up, but will never take one of these texts."""


class Embedder(Protocol):
    @property
    def model(self) -> str:
        """Stored with each vector, so that those of two models are never compared."""

    async def embed(self, texts: Sequence[str]) -> Sequence[Vector]:
        """One vector for each text. Raises `TextRefused`, or anything else if it is down."""

    async def close(self) -> None: ...
