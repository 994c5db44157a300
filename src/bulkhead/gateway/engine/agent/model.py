"""One model of one provider, and one try at asking it. `chat` and `library` each have a client."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass

from bulkhead.gateway.base import limits
from bulkhead.gateway.base.settings import Settings, reveal
from bulkhead.gateway.engine.agent import failures
from bulkhead.gateway.engine.agent.request import (
    CutOff,
    EmptyResponse,
    FilteredResponse,
    Request,
    Response,
    WindowExceeded,
)

NO_KEY = "no-key"
"""Given none at all, a client would take the operator's from the environment."""

Progress = Callable[[str], bool]
"""Takes the text so far, at each sign of work. Returns whether to read on."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Streamed:
    response: Response
    has_finished: bool
    is_filtered: bool
    has_reasoned: bool


class Model(ABC):
    listed_window: int | None
    truncates: bool
    """Whether its server drops what does not fit, and says nothing."""
    reasons: bool

    def __init__(self, name: str, key: str | None, settings: Settings) -> None:
        """With no `key`, the operator pays."""
        self.name = name
        self.has_compartments_key = key is not None
        self._key = key or reveal(settings.model_keys.get(name)) or None
        self._own_url = settings.model_urls.get(name)
        self._settings = settings

    async def ask(self, request: Request) -> Response:
        """Raises `UnusableResponse`, `CutOff`, `WindowExceeded`, `TimeoutError` if the model
        stalls, or its client's own error."""
        try:
            streamed = await self._stream_patiently(request)
        except Exception as error:
            if self._is_overflow(error):
                raise WindowExceeded(failures.window_named(error)) from error
            raise
        self.reasons |= streamed.has_reasoned
        response = streamed.response
        if streamed.is_filtered:
            raise FilteredResponse(response)
        if not streamed.has_finished and len(response.text) <= limits.ANSWER_CHARACTERS:
            raise CutOff
        if not (response.text.strip() or response.calls or request.may_be_empty):
            raise EmptyResponse(response)
        return response

    def turned_down(self, error: BaseException) -> bool:
        """Before the model began to work."""
        return isinstance(error, WindowExceeded) or self._was_turned_down(error)

    def is_worth_another_try(self, error: Exception) -> bool:
        """A second long silence would leave the fallback no time."""
        was_silent = self.reasons and isinstance(error, TimeoutError)
        return not (was_silent or self._is_permanent(error))

    @abstractmethod
    async def ask_for_window(self) -> int:
        """Of a model that `truncates`."""

    @abstractmethod
    async def _stream(self, request: Request, progress: Progress) -> Streamed: ...

    @abstractmethod
    def _is_overflow(self, error: Exception) -> bool: ...

    @abstractmethod
    def _was_turned_down(self, error: BaseException) -> bool: ...

    @abstractmethod
    def _is_permanent(self, error: Exception) -> bool: ...

    async def _stream_patiently(self, request: Request) -> Streamed:
        clock, shown = asyncio.get_running_loop().time, ""

        def progress(text: str) -> bool:
            nonlocal shown
            if text != shown:
                shown = text
                request.show(text)
            stall.reschedule(clock() + self._patience(text))
            return len(text) <= limits.ANSWER_CHARACTERS

        async with asyncio.timeout(self._patience(shown)) as stall:
            return await self._stream(request, progress)

    def _patience(self, written: str) -> float:
        if self.reasons and not written:
            return max(self._settings.stall_seconds, self._settings.reasoning_seconds)
        return self._settings.stall_seconds
