"""A model on a server that speaks Chat Completions: `openai-chat:` and `ollama:`."""

import asyncio
import os
import re
from typing import Any

import httpx2
import openai

from bulkhead.gateway.base.settings import Settings
from bulkhead.gateway.engine.agent import failures, ollama
from bulkhead.gateway.engine.agent.chat.control_tokens import disarmed
from bulkhead.gateway.engine.agent.chat.messages import messages_of
from bulkhead.gateway.engine.agent.chat.reading import Reader
from bulkhead.gateway.engine.agent.chat.schemas import definition_of
from bulkhead.gateway.engine.agent.model import NO_KEY, Model, Progress, Streamed
from bulkhead.gateway.engine.agent.request import Request
from bulkhead.gateway.services.spend.prices import listed_window

_REASONS_UNASKED = re.compile(r"o[134]|gpt-5(?!-chat|\.[1-4])|gpt-6|gpt-oss|deepseek-")
"""Any other model is known to reason once it has shown that it does."""
_PERMANENT_STATUSES = ("400", "401", "402", "403", "404", "413", "422")
_PERMANENT_CODE = re.compile(
    r"quota|billing|credit_balance|(spend|usage)_limit|model_not_found|invalid_api_key"
)
_WHILE_READING = (
    httpx2.ReadError,
    httpx2.ReadTimeout,
    httpx2.RemoteProtocolError,
    httpx2.DecodingError,
)


class ChatModel(Model):
    def __init__(self, name: str, key: str | None, settings: Settings) -> None:
        super().__init__(name, key, settings)
        provider, _, self._name = name.partition(":")
        self._is_ollama = provider == "ollama"
        self._client = self._open_client()
        self._url = str(self._client.base_url)
        self.listed_window = listed_window(name, self._url)
        self.truncates = ollama.is_local_ollama(provider, self._url, self._name)
        self.reasons = bool(_REASONS_UNASKED.match(self._name))

    async def ask_for_window(self) -> int:
        return await ollama.window_of(self._client, self._url, self._name)

    def _open_client(self) -> openai.AsyncOpenAI:
        if self._own_url:
            client = openai.AsyncOpenAI(base_url=self._own_url, api_key=self._key or NO_KEY)
            # OPENAI_CUSTOM_HEADERS holds credentials for the provider's usual address.
            client._custom_headers = {}  # noqa: SLF001
            return client
        prefix = "OLLAMA" if self._is_ollama else "OPENAI"
        url, key = os.getenv(f"{prefix}_BASE_URL"), self._key or os.getenv(f"{prefix}_API_KEY")
        if self._is_ollama and not url:
            raise ValueError("Set the `OLLAMA_BASE_URL` environment variable")
        if not (url or key):
            raise ValueError("Set the `OPENAI_API_KEY` environment variable")
        return openai.AsyncOpenAI(base_url=url or None, api_key=key or NO_KEY)

    async def _stream(self, request: Request, progress: Progress) -> Streamed:
        # Plain JSON both ways: the client's typed method walks every message and chunk, slowly.
        stream = await self._client.post(
            "/chat/completions",
            body=self._body(request),
            options={"security": {"bearer_auth": True}},
            cast_to=object,
            stream=True,
            stream_cls=openai.AsyncStream[object],
        )
        reader = Reader()
        async with stream:
            async for chunk in stream:
                if reader.take(chunk) and not progress(reader.text):
                    break
                await asyncio.sleep(0)  # Chunks that have piled up would keep others waiting.
        return reader.result()

    def _body(self, request: Request) -> dict[str, Any]:
        body: dict[str, Any] = {
            "model": self._name,
            "messages": disarmed(messages_of(request, "" if self._is_ollama else self._name)),
            "stream": True,
            "stream_options": {"include_usage": True},
        }
        if request.tools:
            body["tools"] = [definition_of(tool) for tool in request.tools]
            body["tool_choice"] = "auto"
        if request.max_tokens:
            # Ollama ignores the newer name, and OpenAI's reasoning models refuse the older.
            body["max_tokens" if self._is_ollama else "max_completion_tokens"] = request.max_tokens
        return body

    def _is_overflow(self, error: Exception) -> bool:
        if not isinstance(error, openai.APIError):
            return False
        return failures.says_overflow(f"{error.code} {error}")

    def _was_turned_down(self, error: BaseException) -> bool:
        if isinstance(error, openai.APIConnectionError):
            return not isinstance(error.__cause__, _WHILE_READING)
        return isinstance(error, openai.APIStatusError)

    def _is_permanent(self, error: Exception) -> bool:
        if not isinstance(error, openai.APIError):
            return False
        status = getattr(error, "status_code", error.code)  # In a stream, the code is the status.
        return str(status) in _PERMANENT_STATUSES or bool(
            _PERMANENT_CODE.search(f"{error.code} {error.type}")
        )
