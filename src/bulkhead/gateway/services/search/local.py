"""all-MiniLM-L6-v2 on this machine. Importing this needs the `embeddings` extra."""

import asyncio
import hashlib
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Self

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # ONNX Runtime reads it as it loads.

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer, Truncation

from bulkhead.gateway.services.search.embedder import Vector

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
_TOKENIZER = "tokenizer.json"
_WEIGHTS = "onnx/model.onnx"
_MOST_TOKENS = 256


class LocalEmbedder:
    def __init__(self, tokenizer: Path, weights: Path) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # The other cores are for answering.
        try:
            with weights.open("rb") as file:
                self.model = f"local:{hashlib.file_digest(file, 'sha256').hexdigest()[:16]}"
            self._tokenizer = Tokenizer.from_file(str(tokenizer)).compile()
            self._session = onnxruntime.InferenceSession(
                weights, options, providers=["CPUExecutionProvider"]
            )
            self._embed_one("A model that cannot embed should fail now.")
        except Exception as error:  # Neither library has a family of exceptions.
            cause = str(error).partition("\n")[0]
            raise ValueError(f"BULKHEAD_EMBEDDINGS: the model cannot be used: {cause}") from None

    @classmethod
    def from_folder(cls, folder: Path) -> Self:
        tokenizer, weights = folder / _TOKENIZER, folder / _WEIGHTS
        if not (tokenizer.is_file() and weights.is_file()):
            raise ValueError(f"BULKHEAD_EMBEDDINGS: {folder} must hold {_TOKENIZER} and {_WEIGHTS}")
        return cls(tokenizer, weights)

    @classmethod
    def from_hub(cls) -> Self:
        return cls(_fetch(_TOKENIZER), _fetch(_WEIGHTS))

    async def embed(self, texts: Sequence[str]) -> Sequence[Vector]:
        return [await asyncio.to_thread(self._embed_one, text) for text in texts]

    async def close(self) -> None:
        """It holds only memory."""

    def _embed_one(self, text: str) -> Vector:
        """On one core a batch is no faster, and would need padding."""
        encoding = self._tokenizer.encode(text, padding=None, truncation=Truncation(_MOST_TOKENS))
        offered = {
            "input_ids": encoding.ids,
            "attention_mask": encoding.attention_mask,
            "token_type_ids": encoding.type_ids,
        }
        inputs = {
            wanted.name: np.array([offered[wanted.name]], dtype=np.int64)
            for wanted in self._session.get_inputs()
        }
        [tokens] = self._session.run(None, inputs)[0]
        return list(tokens.mean(axis=0).tolist())


def _fetch(name: str) -> Path:
    """Once a file is in the cache, starting needs no network."""
    try:
        return Path(hf_hub_download(REPOSITORY, name, local_files_only=True))
    except OSError:
        pass
    try:
        return Path(hf_hub_download(REPOSITORY, name))
    except Exception as error:  # Its HTTP client's errors come through as they are.
        raise ValueError(
            f"BULKHEAD_EMBEDDINGS=local could not download {REPOSITORY} "
            f"({type(error).__name__}): try again, or copy it here and use local:FOLDER"
        ) from None
