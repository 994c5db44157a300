"""Loads models by name, and asks one for a response, with bounded retries."""

import asyncio
import sys
from collections.abc import MutableMapping
from contextlib import AbstractContextManager, nullcontext
from typing import TypeVar

import structlog
from cachetools import LRUCache
from tenacity import AsyncRetrying, retry_if_exception, stop_after_attempt

from bulkhead.gateway.base.loading import lasting_objects, run_loader
from bulkhead.gateway.base.refusal import NoAnswer
from bulkhead.gateway.base.settings import Settings
from bulkhead.gateway.base.tasks import backoff
from bulkhead.gateway.db.errors import StoreUnavailable
from bulkhead.gateway.engine.agent.calling import ask_metered
from bulkhead.gateway.engine.agent.failures import may_be_about_images
from bulkhead.gateway.engine.agent.model import Model
from bulkhead.gateway.engine.agent.protocol import Filtered, PromptTooLong
from bulkhead.gateway.engine.agent.request import (
    OPERATOR,
    FilteredResponse,
    Payer,
    Request,
    Response,
    WindowExceeded,
)
from bulkhead.gateway.engine.agent.sizes import size_of
from bulkhead.gateway.engine.agent.windows import Windows
from bulkhead.gateway.services.spend.meter import OverCap
from bulkhead.gateway.services.spend.prices import load_price_list
from bulkhead.routing.bindings import Profile

K = TypeVar("K")
log = structlog.get_logger()

_TRIES = 2
"""For each model. Within a try, a provider's own client repeats a request that was turned down."""
_OWN_KEYS_KEPT = 256
_CHAT_COMPLETIONS = ("openai-chat:", "ollama:")


class NotSetUp(NoAnswer):
    """No model of the profile can be loaded. The text says why, for the operator."""


class MayRefuseImages(NoAnswer):
    """No model answered, and one failed as it might if it cannot see."""


class _ModelFailed(Exception):
    def __init__(self, error: Exception) -> None:
        self.error = error


class Models:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.windows = Windows(settings)
        self._loaded: dict[str, Model] = {}
        self._with_own_key: LRUCache[tuple[str, str], Model] = LRUCache(_OWN_KEYS_KEPT)
        self._loading = asyncio.Lock()
        """Or each of a burst of first turns would build a client of its own."""

    async def load(self, name: str) -> Model:
        """On the operator's key. Raises `NotSetUp`."""
        try:
            return await self._once(self._loaded, name, name, None)
        except Exception as error:  # Each provider's client has its own kind for a missing key.
            raise NotSetUp(f"{name}: {str(error).splitlines()[0]}") from error

    async def of(self, profile: Profile, payer: Payer = OPERATOR) -> list[Model]:
        """Its model and its fallback, as far as they load. Raises `NotSetUp` if neither does."""
        models = {}
        problem = NotSetUp(f"profile {profile.name} names no model, and BULKHEAD_MODEL is not set")
        for name in filter(None, [profile.model or self._settings.model, profile.fallback_model]):
            try:
                models[name] = await self._load_for(name, payer)
            except NotSetUp as error:
                log.error("model cannot be loaded", profile=profile.name, reason=str(error))
                problem = error
        if not models:
            raise problem
        return list(models.values())

    async def budget(self, profile: Profile, payer: Payer = OPERATOR) -> int:
        """The tokens that a prompt may have, whichever of the profile's models answers."""
        return min([await self.windows.budget(model) for model in await self.of(profile, payer)])

    async def respond(self, profile: Profile, request: Request) -> Response:
        """Raises `NoAnswer` once the model and its fallback have both been tried."""
        failure = NoAnswer
        for model in await self.of(profile, request.payer):
            try:
                return await _attempts_at(model)(self._ask, model, request)
            except _ModelFailed as failed:
                if may_be_about_images(failed.error):
                    failure = MayRefuseImages
        raise failure("every model failed")

    async def _ask(self, model: Model, request: Request) -> Response:
        name = model.name
        try:
            response = await ask_metered(model, request, self.windows)
        except (OverCap, StoreUnavailable):
            raise
        except FilteredResponse:  # To ask again, or elsewhere, would be to get round it.
            request.record(name, "filtered", 0, 0)
            raise Filtered("the provider's content filter stopped the answer") from None
        except WindowExceeded as error:
            log.warning("prompt too long", model=name, window=error.window)
            request.record(name, "too long", 0, 0)
            refused = size_of(request).tokens
            raise PromptTooLong(self.windows.learn(model, refused, error.window)) from None
        except Exception as error:  # A cut stream raises whatever its HTTP client does.
            status = getattr(error, "status_code", None)
            log.warning("model failed", model=name, status=status, exc_info=error)
            request.record(name, type(error).__name__, 0, 0)
            raise _ModelFailed(error) from None
        request.record(name, "ok", response.usage.input_tokens, response.usage.output_tokens)
        return response

    async def _load_for(self, name: str, payer: Payer) -> Model:
        variable = payer.key_name(name)
        # A compartment gave its key for the provider, and for no other address.
        if variable is None or name in self._settings.model_urls:
            return await self.load(name)
        key = payer.secrets[variable]
        if key is None:
            raise NotSetUp(f"{name}: the compartment's {variable} cannot be decrypted")
        try:
            return await self._once(self._with_own_key, (name, key), name, key)
        except Exception as error:  # Its text might quote the key.
            raise NotSetUp(f"{name}, with its own key: {type(error).__name__}") from None

    async def _once(
        self, kept: MutableMapping[K, Model], under: K, name: str, key: str | None
    ) -> Model:
        if under not in kept:
            async with self._loading:
                if under not in kept:
                    await load_price_list()
                    kept[under] = await run_loader(lambda: _open(name, key, self._settings))
        return kept[under]


def _attempts_at(model: Model) -> AsyncRetrying:
    def is_worth_another_try(failed: BaseException) -> bool:
        return isinstance(failed, _ModelFailed) and model.is_worth_another_try(failed.error)

    return AsyncRetrying(
        retry=retry_if_exception(is_worth_another_try),
        stop=stop_after_attempt(_TRIES),
        wait=lambda state: backoff(state.attempt_number) / 2,
        reraise=True,
    )


def _open(name: str, key: str | None, settings: Settings) -> Model:
    """The first of each kind imports its client, which takes a second or more."""
    if name.startswith(_CHAT_COMPLETIONS):
        with _importing("openai"):
            from bulkhead.gateway.engine.agent.chat.model import ChatModel

            return ChatModel(name, key, settings)
    with _importing("pydantic_ai"):
        from bulkhead.gateway.engine.agent.library.model import LibraryModel

        return LibraryModel(name, key, settings)


def _importing(library: str) -> AbstractContextManager[None]:
    return nullcontext() if library in sys.modules else lasting_objects()
