"""Loads models by their pydantic-ai names, and asks one for a response, with bounded retries."""

import asyncio
from typing import Any

import pydantic_ai
import structlog
from cachetools import LRUCache
from pydantic_ai import exceptions
from pydantic_ai.messages import (
    ModelResponse,
)
from pydantic_ai.models import Model, infer_model
from pydantic_ai.providers import Provider, infer_provider_class

from bulkhead.gateway.agent.calling import (
    OPERATOR,
    Account,
    Request,
    ask,
    ask_metered,
    key_variable,
)
from bulkhead.gateway.agent.meter import OverCap
from bulkhead.gateway.agent.protocol import NoAnswer
from bulkhead.gateway.base.settings import Settings
from bulkhead.gateway.base.tasks import backoff
from bulkhead.gateway.store.errors import StoreUnavailable
from bulkhead.routing.bindings import Profile

pydantic_ai.BANNER_ENABLED = False
log = structlog.get_logger()

_TRIES = 2
"""For each model. Within a try, a provider's own client repeats a request that was turned down."""
_WINDOW_SHARE = 0.6
"""The rest of a model's window is for tool results and the answer."""
_OWN_KEYS_KEPT = 256
_PERMANENT = (
    exceptions.ModelRequestRejectedError,
    exceptions.ModelQuotaExceededError,
    exceptions.ContentFilterError,
    exceptions.UserError,
)


class NotSetUp(NoAnswer):
    """No model of the profile can be loaded. The text says why, for the operator."""


class Models:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._loaded: dict[str, Model] = {}
        self._with_own_key = LRUCache[tuple[str, str], Model](_OWN_KEYS_KEPT)

    async def load(self, name: str) -> Model:
        """Raises `NotSetUp`. It runs in a thread, as a provider's library is slow to import."""
        if name not in self._loaded:
            try:
                self._loaded.setdefault(name, await asyncio.to_thread(infer_model, name))
            except Exception as error:  # Each provider's client has its own kind for a missing key.
                raise NotSetUp(f"{name}: {str(error).splitlines()[0]}") from error
        return self._loaded[name]

    async def of(self, profile: Profile, account: Account = OPERATOR) -> dict[str, Model]:
        """Its model and its fallback, as far as they load. Raises `NotSetUp` if neither does."""
        models = {}
        problem = NotSetUp(f"profile {profile.name} names no model, and BULKHEAD_MODEL is not set")
        for name in filter(None, [profile.model or self._settings.model, profile.fallback_model]):
            try:
                models[name] = await self._load_for(name, account)
            except NotSetUp as error:
                log.error("model cannot be loaded", profile=profile.name, reason=str(error))
                problem = error
        if not models:
            raise problem
        return models

    async def budget(self, profile: Profile, account: Account = OPERATOR) -> int:
        """The tokens that a prompt may have, whichever of the profile's models answers."""
        models = await self.of(profile, account)
        return min(self._budget(name, model) for name, model in models.items())

    async def respond(self, profile: Profile, request: Request) -> ModelResponse:
        """Raises `NoAnswer` once the model and its fallback have both been tried."""
        for name, model in (await self.of(profile, request.account)).items():
            for attempt in range(1, _TRIES + 1):
                try:
                    response = await ask_metered(self._settings, name, model, request)
                except (OverCap, StoreUnavailable):
                    raise
                except Exception as error:  # A cut stream raises whatever its HTTP client does.
                    status = getattr(error, "status_code", None)
                    log.warning("model failed", model=name, status=status, exc_info=error)
                    request.record(name, type(error).__name__, 0, 0)
                    if isinstance(error, _PERMANENT) or attempt == _TRIES:
                        break
                    await asyncio.sleep(backoff(attempt) / 2)
                else:
                    usage = response.usage
                    request.record(name, "ok", usage.input_tokens, usage.output_tokens)
                    return response
        raise NoAnswer("every model failed")

    async def ask(self, model: Model, request: Request) -> ModelResponse:
        """One try, on the operator's account."""
        return await ask(self._settings, model, request)

    async def _load_for(self, name: str, account: Account) -> Model:
        variable = key_variable(name)
        if variable not in account.secrets:
            return await self.load(name)
        key = account.secrets[variable]
        if key is None:
            raise NotSetUp(f"{name}: the compartment's {variable} cannot be decrypted")
        if (model := self._with_own_key.get((name, key))) is None:
            try:
                model = await asyncio.to_thread(_with_key, name, key)
            except Exception as error:  # Its text might quote the key.
                raise NotSetUp(f"{name}, with its own key: {type(error).__name__}") from None
            self._with_own_key[name, key] = model
        return model

    def _budget(self, name: str, model: Model) -> int:
        if name in self._settings.model_tokens:
            return self._settings.model_tokens[name]
        ceiling = self._settings.context_tokens
        window = model.context_window
        return min(ceiling, int(window * _WINDOW_SHARE)) if window else ceiling


def _with_key(name: str, key: str) -> Model:
    def provider(kind: str) -> Provider[Any]:
        return infer_provider_class(kind)(api_key=key)  # type: ignore[call-arg]

    return infer_model(name, provider)
