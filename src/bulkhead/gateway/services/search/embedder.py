"""What search needs of an embedding model, and the one that BULKHEAD_EMBEDDINGS names."""

from collections.abc import Sequence
from pathlib import Path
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


def open_embedder(setting: str | None) -> Embedder | None:
    """Blocks while a local model is fetched and loaded. Raises `ValueError`, in one line."""
    # Each kind is imported only when chosen, since their libraries are slow to import.
    match (setting or "").strip().partition(":"):
        case ("", "", ""):
            return None
        case ("local", "", ""):
            return _local(None)
        case ("local", ":", folder) if folder:
            return _local(Path(folder).expanduser())
        case ("openai", ":", model) if model:
            from bulkhead.gateway.services.search.hosted import HostedEmbedder

            return HostedEmbedder(model)
    raise ValueError(
        f"BULKHEAD_EMBEDDINGS is {setting!r}: write local, local:FOLDER or openai:MODEL"
    )


def _local(folder: Path | None) -> Embedder:
    try:
        from bulkhead.gateway.services.search.local import LocalEmbedder
    except ImportError:
        raise ValueError(
            "BULKHEAD_EMBEDDINGS=local needs an extra: pip install 'bulkhead-gateway[embeddings]'"
        ) from None
    return LocalEmbedder.from_folder(folder) if folder else LocalEmbedder.from_hub()
