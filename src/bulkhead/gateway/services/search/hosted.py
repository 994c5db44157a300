"""Embeddings from OpenAI, or from any server that has its `/embeddings` API."""

from collections.abc import Sequence
from http import HTTPStatus

import openai

from bulkhead.gateway.services.search.embedder import TextRefused, Vector

_REFUSALS = (
    HTTPStatus.BAD_REQUEST,
    HTTPStatus.REQUEST_ENTITY_TOO_LARGE,
    HTTPStatus.UNPROCESSABLE_ENTITY,
)


class HostedEmbedder:
    """The client reads OPENAI_API_KEY and OPENAI_BASE_URL."""

    def __init__(self, name: str) -> None:
        self.model = f"openai:{name}"
        self._name = name
        try:
            # No retries: a search cannot wait for one, and the next catch-up is one.
            self._client = openai.AsyncOpenAI(max_retries=0)
        except openai.OpenAIError:
            raise ValueError("BULKHEAD_EMBEDDINGS=openai:MODEL needs OPENAI_API_KEY") from None

    async def embed(self, texts: Sequence[str]) -> Sequence[Vector]:
        try:
            reply = await self._client.embeddings.create(model=self._name, input=list(texts))
        except openai.APIStatusError as error:
            if error.status_code in _REFUSALS:
                raise TextRefused from None
            raise
        # Gemini leaves out an index of 0.
        return [item.embedding for item in sorted(reply.data, key=lambda item: item.index or 0)]

    async def close(self) -> None:
        await self._client.close()
